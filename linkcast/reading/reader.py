"""The steps from inputs to a network."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike

from linkcast.reading.assembly import Parts, Reading, assemble
from linkcast.reading.files.sources import open_table
from linkcast.reading.inputs import File, Inputs
from linkcast.reading.links.filters import without_ignored
from linkcast.reading.links.shapes import layer_labels, read_layer_files, read_links
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.node_table import read_node_table
from linkcast.reading.time.columns import asks_for_time
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice


def read(inputs: Inputs, options: ReadingOptions) -> Reading:
    """The network that the inputs describe, or an `InputError` that says why they cannot be trusted."""
    notices: list[Notice] = []
    links = without_ignored(_links(inputs, options, notices), options.ignore, notices)
    traits, absences, pairs = (
        None if source is None else open_table(source, field, options)
        for field, source in inputs.tables.items()
    )
    nodes = None if traits is None else read_node_table(traits, links.names, options, notices)
    return assemble(Parts(links, nodes, absences, pairs, layer_labels(inputs.layers or ())), options, notices)


def with_references(reading: Reading, references: Iterable[Inputs]) -> Reading:
    """Adds networks to learn from, and says in the read-back how each was understood."""
    # Fields such as `where` describe the network's own files.
    options = ReadingOptions(kind=reading.network.kind, predict="pooled")
    network, said = reading.network, reading.readback
    for number, inputs in enumerate(references, 1):
        try:
            other = read(inputs, options)
        except InputError as error:
            raise InputError(f"Reference {number}, to which no field applies: {error}") from None
        network = replace(network, references=(*network.references, other.network))
        warnings = (
            Notice(each.code, f"Reference {number}: {each.message}") for each in other.readback.warnings
        )
        summary = f"{said.summary} Reference {number}: {other.readback.summary}"
        said = replace(said, summary=summary, warnings=(*said.warnings, *warnings))
    return Reading(network, said)


def _links(inputs: Inputs, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    if isinstance(inputs.layers, str | PathLike | File):
        raise InputError("layers must be a list, with one network for each time step.")
    if inputs.edges is None and not inputs.layers and inputs.traits is not None:
        if asks_for_time(options):
            raise InputError("Traits alone have no times. Give edges or layers, or add predict=pooled.")
        return NamedPairs.none()
    if (inputs.edges is not None) == bool(inputs.layers):
        raise InputError("Give the network either as edges or as layers.")
    if not inputs.layers:
        return read_links(inputs.edges, options, notices)
    if options.time_column or options.period or options.layer_count or options.layer_order:
        raise InputError(
            "Each of layers is one layer. Leave out time_column, period, layer_count and layer_order."
        )
    return read_layer_files(inputs.layers, options, notices)
