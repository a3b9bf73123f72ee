"""`linkcast inspect`."""

import sys
from typing import Annotated, Any

import typer

from linkcast.reading import read, with_references
from linkcast_app.cli.flags import (
    Absences,
    Edges,
    Layers,
    References,
    Requested,
    Traits,
    inputs_from,
    options_from,
    references_from,
    with_option_flags,
)
from linkcast_schemas.errors import InputError


@with_option_flags
def inspect(
    edges: Edges = None,
    layers: Layers = None,
    traits: Traits = None,
    absences: Absences = None,
    pairs: Requested = None,
    reference: References = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the links as they were read.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the read-back as JSON.")] = False,
    **flags: Any,
) -> None:
    """Say what is understood from the files. Predicts nothing."""
    from linkcast_app.cli.display import show_readback
    from linkcast_app.exports import READBACK
    from linkcast_app.submission.inspection import inspected, links_as_csv

    if csv and json:
        raise InputError("Give either --csv or --json.")
    options = options_from(flags)
    reading = read(inputs_from(edges, layers, traits, absences, pairs), options)
    reading = with_references(reading, references_from(reference))
    if csv:
        sys.stdout.buffer.write(links_as_csv(reading.network))
    elif json:
        sys.stdout.buffer.write(READBACK.dump_json(inspected(reading, options), indent=2) + b"\n")
    else:
        show_readback(inspected(reading, options))
