"""Puts the routes together, and serves them over HTTP."""

import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from linkcast_app.api import about, batches, jobs, results, submitting
from linkcast_app.api.about import RequestMetrics, registry_of
from linkcast_app.api.access import DOCS_FILES, Access, BodyLimit, Cors
from linkcast_app.api.accounts import CallerProtocol
from linkcast_app.api.problems import (
    ForeignRequest,
    TooManyRequests,
    Unauthorized,
    Unavailable,
    answer_errors_as_problems,
    documented,
)
from linkcast_app.api.service import Service
from linkcast_app.page import serve_page
from linkcast_app.settings import Settings, is_loopback
from linkcast_app.store import keys
from linkcast_schemas.errors import InputError

# This only describes keys in OpenAPI. `Access` checks them.
KEY = HTTPBearer(scheme_name="key", description="Not needed on your own machine.", auto_error=False)
ROUTERS = (
    *(submitting.router, jobs.router, results.router, results.field_work),
    *(batches.router, jobs.webhook_router, about.router),
)
LOOPBACK = "127.0.0.1"


def create_application(service: Service) -> FastAPI:
    application: FastAPI = FastAPIOffline(
        title="linkcast",
        summary="Finds the missing links in a network, and says how far to trust them.",
        version=about.VERSION,
        redoc_url=None,
        static_url=DOCS_FILES,
        # Swagger UI would otherwise send the address of our document to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: service.running(),
    )
    application.state.service = service
    application.state.metrics = registry_of(service)
    # A request meets these from last to first.
    application.add_middleware(BodyLimit, megabytes=service.settings.max_body_mb)
    application.add_middleware(Access, service=service)
    if service.settings.cors_origins:
        application.add_middleware(Cors, origins=service.settings.cors_origins)
    application.add_middleware(RequestMetrics, registry=application.state.metrics)
    answer_errors_as_problems(application)
    refusals = documented(Unauthorized, ForeignRequest, TooManyRequests, Unavailable)
    for router in ROUTERS:
        application.include_router(router, dependencies=[Depends(KEY)], responses=refusals)
    application.include_router(about.probes)
    serve_page(application)
    return application


class Server(uvicorn.Server):
    def __init__(self, settings: Settings, host: str, port: int, on_listening: Callable[[str], None]) -> None:
        if not is_loopback(host):
            settings = settings.model_copy(update={"require_keys": True})
        self._service = Service(settings)
        if settings.require_keys and all(key.revoked_at for key in keys.every(self._service.database)):
            raise InputError(
                "A service that others can reach needs keys, and there is none. "
                "Make one first: linkcast keys create NAME"
            )
        self._on_listening = on_listening
        application = create_application(self._service)
        super().__init__(
            uvicorn.Config(
                application,
                host,
                port,
                http=CallerProtocol,
                log_config=None,
                lifespan="on",
                timeout_graceful_shutdown=5,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            host, port, *_ = self.servers[0].sockets[0].getsockname()
            self._on_listening(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.completions.close()
        await super().shutdown(sockets)


@contextmanager
def serving_in_background(settings: Settings) -> Iterator[str]:
    """The address of a service on a free loopback port, which stops when the block ends."""
    address: Future[str] = Future()
    server = Server(settings, LOOPBACK, 0, address.set_result)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield address.result(timeout=60)
    finally:
        server.should_exit = True
        thread.join()
