"""`linkcast serve` and `linkcast worker`."""

import os
from typing import Annotated

import typer

from linkcast_app.cli.terminal import say
from linkcast_schemas.errors import InputError


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs keys.")] = (
        "127.0.0.1"
    ),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Run the service. Jobs are kept in LINKCAST_DATA_DIR, by default your data folder."""
    from linkcast_app.logs import start_logging
    from linkcast_app.server import Server
    from linkcast_app.settings import Settings

    settings = Settings.from_environment()

    def greet(address: str) -> None:
        say(f"linkcast is listening on {address}", "bold")
        store = "PostgreSQL" if settings.database_url else settings.data_dir
        say(f"Open that in a browser. Jobs are kept in {store}. Ctrl-C stops it.")
        if settings.broker_url:
            say("Jobs are run by `linkcast worker`; start at least one.")

    start_logging(settings)
    Server(settings, host, port, greet).run()


def worker() -> None:
    """Run jobs for a shared service. Needs LINKCAST_DATABASE_URL and LINKCAST_BROKER_URL."""
    from linkcast_app.local_worker import WORKER_COMMAND
    from linkcast_app.settings import Settings
    from linkcast_app.store.database import Database

    settings = Settings.from_environment()
    if not settings.broker_url:
        raise InputError(
            "Set LINKCAST_DATABASE_URL and LINKCAST_BROKER_URL to those of the service. "
            "Without a broker, `linkcast serve` runs jobs itself and needs no worker."
        )
    Database(settings).migrate()
    # The worker takes this process's place, and so gets its signals.
    os.execv(WORKER_COMMAND[0], WORKER_COMMAND)
