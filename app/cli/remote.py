"""What the commands that talk to a service share."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer
from pydantic import TypeAdapter

from linkcast_app.cli.flags import explain_fields, options_from
from linkcast_app.cli.terminal import complain

if TYPE_CHECKING:
    from linkcast_client import Client

UNUSABLE = ("unusable-input", "too-large")

# The key has no flag, because other users of a machine can see a command's arguments.
Url: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="The service. Default: LINKCAST_URL, or else this machine's. Put its key in LINKCAST_KEY.",
    ),
]
JobId: TypeAlias = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]


@contextmanager
def connected(url: str | None) -> Iterator["Client"]:
    from linkcast_client import Client, Refused, ServiceError

    try:
        with Client(url) as client:
            yield client
    except ServiceError as error:
        code = error.code if isinstance(error, Refused) else None
        complain(
            f"{error} This command reads it from LINKCAST_KEY." if code == "unauthorized" else str(error)
        )
        explain_fields(str(error))
        raise typer.Exit(2 if code in UNUSABLE else 1) from None


def fields_from(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only those given, so that a job sent with --after keeps the earlier job's other options."""
    return options_from(flags).model_dump(exclude_unset=True)


def as_json(answer: object) -> bytes:
    return TypeAdapter(type(answer)).dump_json(answer, indent=2) + b"\n"


def print_json(answer: object) -> None:
    sys.stdout.buffer.write(as_json(answer))
