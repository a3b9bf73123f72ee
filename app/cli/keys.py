"""`linkcast keys`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from linkcast_app.cli.terminal import messages, say

if TYPE_CHECKING:
    from linkcast_app.store.database import Database

key_commands = typer.Typer(help="Manage the keys of a shared service.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Whose key it is, such as field-team.")]


@key_commands.command()
def create(
    name: Name,
    replace: Annotated[
        bool, typer.Option("--replace", help="End the name's old key, and give its jobs to the new one.")
    ] = False,
) -> None:
    """Print a new key. It is shown only this once."""
    from linkcast_app.store import keys

    say(keys.create(_database(), name, replace))
    messages.print("Keep it now: it is not stored. Send it as 'Authorization: Bearer KEY'.", soft_wrap=True)


@key_commands.command("list")
def list_keys() -> None:
    """Show each key's name, and when it was made or revoked."""
    from linkcast_app.store import keys

    rows = keys.every(_database())
    width = max((len(row.name) for row in rows), default=0)
    for row in rows:
        state = f"revoked {_day(row.revoked_at)}" if row.revoked_at else "active"
        say(f"{row.name:{width}}  made {_day(row.created_at)}  {state}")
    if not rows:
        messages.print("There are no keys. Make one with: linkcast keys create NAME")


@key_commands.command()
def revoke(name: Name) -> None:
    """End a key at once, and cancel its unfinished jobs. Its results are kept."""
    from linkcast_app.store import keys

    cancelled = keys.revoke(_database(), name)
    say(f"The key of {name} is revoked. Unfinished jobs cancelled: {cancelled}.")


def _database() -> "Database":
    from linkcast_app.settings import Settings
    from linkcast_app.store.database import Database

    database = Database(Settings.from_environment())
    database.migrate()
    return database


def _day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()
