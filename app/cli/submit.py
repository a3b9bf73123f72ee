"""`linkcast submit`."""

from typing import Annotated, Any

import typer

from linkcast_app.cli.flags import Absences, Edges, Layers, Out, Requested, Traits, only, with_option_flags
from linkcast_app.cli.remote import Url, connected, fields_from
from linkcast_app.cli.terminal import say
from linkcast_schemas.errors import InputError


def _value(metavar: str, description: str) -> Any:
    return typer.Option(metavar=metavar, help=description)


@with_option_flags
def submit(
    edges: Edges = None,
    layers: Layers = None,
    traits: Traits = None,
    absences: Absences = None,
    pairs: Requested = None,
    url: Url = None,
    out: Out = None,
    wait: Annotated[bool, typer.Option(help="With --no-wait, print only the id, and return.")] = True,
    name: Annotated[list[str] | None, _value("TEXT", "A label. Default: the file's name.")] = None,
    after: Annotated[list[str] | None, _value("JOB", "Add the files to this earlier job's network.")] = None,
    references: Annotated[
        list[str] | None, _value("JOB", "An earlier job to learn from. Repeatable.")
    ] = None,
    group_column: Annotated[list[str] | None, _value("TEXT", "Make one job for each value here.")] = None,
    edges_url: Annotated[list[str] | None, _value("URL", "In place of EDGES.")] = None,
    traits_url: Annotated[list[str] | None, _value("URL", "In place of --traits.")] = None,
    webhook_url: Annotated[list[str] | None, _value("URL", "Is told when the job ends.")] = None,
    **flags: Any,
) -> None:
    """Send a network to a service, and fetch the results."""
    from linkcast_app.cli import collecting
    from linkcast_app.cli.display import show_readback

    folder, column = only("out", out), only("group_column", group_column)
    if folder and not wait:
        raise InputError("Give either --out or --no-wait.")
    if not (edges or layers or edges_url or after or references):
        raise InputError(
            "Name the file that holds the network, or give --layers once for each time step. "
            "A species list without links needs --references."
        )
    tables = {"traits": traits, "absences": absences, "pairs": pairs}
    labels = {"name": name, "after": after}
    addresses = {"edges_url": edges_url, "traits_url": traits_url, "webhook_url": webhook_url}
    single: dict[str, Any] = tables | labels | addresses
    request = {field: only(field, values) for field, values in single.items()} | fields_from(flags)
    if folder:
        files = (edges, *(layers or ()), *(request[table] for table in tables))
        collecting.prepare(folder, [file for file in files if file])
    request |= {"edges": edges, "layers": layers, "references": references}

    with connected(url) as client:
        if column is not None:
            batch = client.submit_batch(group_column=column, **request)
            say(f"Batch {batch.id} was accepted, with {len(batch.jobs):,} jobs." if wait else batch.id)
            if wait:
                collecting.collect_batch(client, batch.id, folder)
        else:
            job = client.submit(**request)
            say(f"Job {job.id} was accepted. It goes on if you press Ctrl-C." if wait else job.id)
            if wait:
                show_readback(job.network)
                say()
                collecting.collect_job(client, job.id, folder)
