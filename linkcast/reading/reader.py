"""The steps from inputs to a network."""

from dataclasses import dataclass

import polars as pl

from linkcast.errors import InputError
from linkcast.network import Network
from linkcast.pairs import Pairs
from linkcast.reading.inputs import File, Inputs
from linkcast.reading.options import ReadingOptions
from linkcast.reading.readback import ReadBack


@dataclass(frozen=True)
class Reading:
    network: Network
    readback: ReadBack


def read(inputs: Inputs, options: ReadingOptions) -> Reading:
    source = inputs.edges
    try:
        table = pl.read_csv(source.content if isinstance(source, File) else source, infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The edges cannot be read: {error}") from None
    names = tuple(sorted({*table[:, 0], *table[:, 1]}))
    links = Pairs.of(*(table[:, k].cast(pl.Enum(names)).to_physical().to_numpy() for k in (0, 1)))
    links = links[links.source != links.target]
    links = (links.lower_first() if options.kind == "undirected" else links).distinct()
    network = Network("undirected" if options.kind == "undirected" else "directed", names, links)
    summary = f"{len(names)} nodes, {len(links)} links."
    return Reading(
        network, ReadBack(network.kind, len(names), len(links), 0, 0, "assumed", (), (), summary, ())
    )
