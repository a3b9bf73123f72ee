"""The only way out of the service. It leads to the sites that the operator lists, and follows no redirect."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

import httpx

from linkcast_app.origins import is_loopback
from linkcast_app.settings import Settings

URL_LENGTH = 4000
HEADERS = {"User-Agent": f"linkcast/{version('linkcast')}", "Accept-Encoding": "identity"}

_certificates = cache(httpx.create_ssl_context)


class OutboundFailure(Exception):
    """The text is for the user. It names the site and never the whole address, which may hold a token."""


def listed_url(address: str, settings: Settings) -> httpx.URL:
    """The address as parsed here is the one that is requested, so no two parsers can disagree about it."""
    try:
        url = httpx.URL(address)
        usable = url.scheme in ("http", "https") and url.host and len(address) <= URL_LENGTH
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise OutboundFailure(f"It is not an https:// or http:// address of up to {URL_LENGTH:,} characters.")
    if url.userinfo:
        raise OutboundFailure("An address may not hold a user name or a password.")
    if site_of(url) not in settings.outbound_hosts:
        raise OutboundFailure(
            f"This service may not contact {site_of(url):.200}. "
            "Its operator can add that site to LINKCAST_OUTBOUND_HOSTS."
        )
    return url


def site_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


@asynccontextmanager
async def exchange(
    method: str, address: str, settings: Settings, headers: Mapping[str, str] = {}, content: bytes = b""
) -> AsyncIterator[httpx.Response]:
    """The reply, with its body not yet read. The caller sets the time limit."""
    url = listed_url(address, settings)
    # A client for each request, so that no cookie passes from one user's request to another's.
    client = httpx.AsyncClient(
        headers=HEADERS, verify=_certificates(), timeout=None, trust_env=not is_loopback(url.host)
    )
    try:
        async with client, client.stream(method, url, headers=headers, content=content) as reply:
            yield reply
    except httpx.ConnectError as error:
        fault = "has no valid certificate" if "CERTIFICATE" in str(error) else "cannot be reached"
        raise OutboundFailure(f"{site_of(url)} {fault}.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise OutboundFailure(f"The reply from {site_of(url)} broke off or made no sense.") from None


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    """On the whole exchange: a limit on each read would let a site drip bytes for ever."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise OutboundFailure(f"The site took more than {seconds:g} s.") from None
