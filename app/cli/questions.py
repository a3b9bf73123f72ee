"""`linkcast explain`, `plan` and `verify`: questions about a job on a service."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import typer

from linkcast_app.cli.flags import Absences, Layers, only, with_option_flags
from linkcast_app.cli.remote import AsJson, JobId, Url, connected, fields_from, print_json
from linkcast_app.submission.fields import VERIFY_FIELDS
from linkcast_schemas.errors import InputError


def explain(
    job_id: JobId,
    source: Annotated[str, typer.Argument(help="In a food web, the resource.")],
    target: Annotated[str, typer.Argument(help="In a food web, the consumer.")],
    url: Url = None,
    json: AsJson = False,
) -> None:
    """Say why a pair ranks where it does in a job on a service."""
    from linkcast_app.cli.remote_display import show_explanation

    with connected(url) as client:
        (print_json if json else show_explanation)(client.explain(job_id, source, target))


def plan(
    job_id: JobId,
    budget: Annotated[int, typer.Option(help="How many units can be sampled.")] = 20,
    unit: Annotated[
        Literal["pair", "consumer"], typer.Option(help="A consumer shows all its links, as a stomach does.")
    ] = "pair",
    side: Annotated[
        Literal["target", "source"], typer.Option(help="`source` samples resources, hosts or plants instead.")
    ] = "target",
    new_only: Annotated[
        bool, typer.Option("--new-only", help="With layers: leave out pairs that were linked before.")
    ] = False,
    url: Url = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the plan as CSV.")] = False,
    json: AsJson = False,
) -> None:
    """Say what to sample next, from a job on a service."""
    from linkcast_app.cli.remote_display import show_plan

    if csv and json:
        raise InputError("Give either --csv or --json.")
    query: dict[str, Any] = {"budget": budget, "unit": unit, "side": side, "new_only": new_only}
    with connected(url) as client:
        if csv:
            with TemporaryDirectory() as folder:
                sheet = client.download(job_id, "plan.csv", Path(folder, "plan.csv"), **query)
                sys.stdout.buffer.write(sheet.read_bytes())
        elif json:
            print_json(client.plan(job_id, **query))
        else:
            show_plan(client.plan(job_id, **query), "consumer" if side == "target" else "source")


def verify(
    job_id: JobId,
    edges: Annotated[Path | None, typer.Argument(help="The links observed since the job.")] = None,
    layers: Layers = None,
    absences: Absences = None,
    url: Url = None,
    json: AsJson = False,
    **flags: Any,
) -> None:
    """Check a job's ranking against what was since observed."""
    from linkcast_app.cli.remote_display import show_verification

    if not (edges or layers or absences):
        raise InputError("Name the file of links that were since observed, or give --absences.")
    with connected(url) as client:
        absent, fields = only("absences", absences), fields_from(flags)
        found = client.verify(job_id, edges, layers=layers, absences=absent, **fields)
    (print_json if json else show_verification)(found)


with_option_flags(verify, VERIFY_FIELDS)
