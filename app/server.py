"""Serves the API over HTTP."""

import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import uvicorn

from linkcast_app.api.application import create_application
from linkcast_app.origins import is_loopback
from linkcast_app.service import Service
from linkcast_app.settings import Settings
from linkcast_app.store import keys
from linkcast_schemas.errors import InputError

LOOPBACK = "127.0.0.1"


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
                application, host, port, log_config=None, lifespan="on", timeout_graceful_shutdown=5
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            host, port, *_ = self.servers[0].sockets[0].getsockname()
            self._on_listening(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.endings.close()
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
