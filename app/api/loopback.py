"""Whether a request without a key comes from this machine's user, and not from a page in their browser."""

import re

from starlette.datastructures import Headers

from linkcast_app.api.problems import ForeignRequest
from linkcast_app.origins import is_loopback

PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([^:]+))(?::[0-9]+)?")
_TO_SHARE = "To share it, set LINKCAST_REQUIRE_KEYS=true and give out keys."


def require_local(headers: Headers, listed_origins: tuple[str, ...]) -> None:
    host = headers.get("host", "").lower()
    named = _HOST.fullmatch(host)
    if not named or not is_loopback(named[1] or named[2]):
        raise ForeignRequest(f"This service answers only as localhost, not as {host!r:.80}. {_TO_SHARE}")
    if any(name in headers for name in PROXY_HEADERS):
        raise ForeignRequest(f"This service takes no requests through a proxy. {_TO_SHARE}")
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", *listed_origins):
        raise ForeignRequest(f"A page from {origin!r:.80} may not use this service.")
