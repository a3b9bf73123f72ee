"""Decides whose request it is before any route runs, and so before its body is read."""

from contextlib import ExitStack

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from linkcast_app.api.errors import answer
from linkcast_app.api.loopback import require_local
from linkcast_app.api.problems import Problem, Unauthorized
from linkcast_app.api.rate_limit import RateLimit
from linkcast_app.page.routes import PAGE_FILES
from linkcast_app.service import Service
from linkcast_app.settings import KEYLESS
from linkcast_app.store import keys
from linkcast_app.store.database import StoreUnavailable

# Everything else needs an owner, so a new route is closed until it is listed here.
PUBLIC_PATHS = frozenset({"/", "/health", "/ready", "/docs", "/openapi.json"})
DOCS_FILES = "/static-offline-docs"
PUBLIC_FOLDERS = (f"{DOCS_FILES}/", f"{PAGE_FILES}/")
CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Access:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._rate_limit = RateLimit(service.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        handler, request = self._app, Request(scope)
        with ExitStack() as until_answered:
            try:
                await self._admit(request, until_answered)
            except (Problem, StoreUnavailable) as refusal:
                handler = await answer(request, refusal)
            return await handler(scope, receive, send)

    async def _admit(self, request: Request, until_answered: ExitStack) -> None:
        if not self._service.settings.require_keys:
            require_local(request.headers, self._service.settings.cors_origins)
        path = request.scope["path"]
        if path not in PUBLIC_PATHS and not path.startswith(PUBLIC_FOLDERS):
            request.state.owner = await self._owner(request.headers.get("authorization"))
            until_answered.enter_context(self._rate_limit.serving(request.state.owner))

    async def _owner(self, authorization: str | None) -> str:
        if authorization is None and not self._service.settings.require_keys:
            return KEYLESS
        scheme, _, key = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized(
                "Send a key in the header 'Authorization: Bearer KEY'. The operator gives them out.",
                CHALLENGE,
            )
        owner = await run_in_threadpool(keys.owner_of, self._service.database, key.strip())
        if owner is None:
            raise Unauthorized("The key is unknown or was revoked. Ask the service's operator.", CHALLENGE)
        return owner
