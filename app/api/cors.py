"""Lets pages of the sites that the operator lists call the service from a browser."""

from fastapi import Response
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from linkcast_app.api.problems import ForeignRequest


class Cors(CORSMiddleware):
    def __init__(self, app: ASGIApp, origins: tuple[str, ...]) -> None:
        super().__init__(
            app,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Content-Disposition", "Location", "Retry-After"],
        )

    def preflight_response(self, request_headers: Headers) -> Response:
        if self.is_allowed_origin(origin := request_headers["origin"]):
            return super().preflight_response(request_headers)
        return ForeignRequest(
            f"A page from {origin!r:.80} may not use this service. "
            "Its operator can add that site to LINKCAST_CORS_ORIGINS."
        ).response()
