"""`linkcast serve`."""

from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

import typer
from pydantic import ValidationError

from app.cli.terminal import complain, say
from app.logs import start_logging
from linkcast.errors import InputError


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Run the service. Jobs are kept in LINKCAST_DATA_DIR, by default your data folder."""
    from app.server import Server
    from app.settings import PREFIX, Settings

    try:
        settings = Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise InputError(" ".join(faults)) from None

    def greet(address: str) -> None:
        say(f"linkcast is listening on {address}", "bold")
        say(f"Try it at {address}/docs. Jobs are kept in {settings.data_dir}. Ctrl-C stops it.")
        if not ip_address(urlsplit(address).hostname or "").is_loopback:
            complain("Anyone who can reach this address can submit, read and delete jobs.")

    start_logging()
    Server(settings, host, port, greet).run()
