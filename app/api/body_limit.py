"""Limits the size of request bodies. Starlette's own limit answers in plain text, not with a problem."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkcast_app.api.problems import TooLarge


class BodyLimit:
    def __init__(self, app: ASGIApp, megabytes: int) -> None:
        self._app, self._megabytes = app, megabytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            self._require_fit(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            self._require_fit(received)
            return message

        await self._app(scope, receive_within_limit if scope["type"] == "http" else receive, send)

    def _require_fit(self, size: int) -> None:
        if size > self._megabytes * 2**20:
            raise TooLarge(
                f"A request may hold at most {self._megabytes} MB. Leave out columns that are not needed, "
                "or start the service with a higher LINKCAST_MAX_BODY_MB."
            )
