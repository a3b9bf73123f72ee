"""One value per node from traits that are repeated on every link."""

import numpy as np
import polars as pl

from linkcast.network.pairs import Pairs
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.numbers import as_numbers, doubtful_comma, plain_numbers, without_missing
from linkcast.reading.phrases import counted, listed
from linkcast.reading.traits.headings import is_code, is_note
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice


def columns_from_links(
    links: NamedPairs, ends: Pairs, size: int, options: ReadingOptions, notices: list[Notice]
) -> list[pl.Series]:
    """Where a node's values differ, their median or all their categories. `ends` numbers the rows' nodes."""
    columns, differing = [], []
    nodes: set[int] = set()
    for name, at_source, at_target in links.traits():
        cells = without_missing(pl.concat([at_source, at_target]), options.missing)
        plain = plain_numbers(cells)
        numbers = as_numbers(plain)
        numeric = numbers.count() == cells.count() and not is_code(name) and not doubtful_comma(plain)
        value = pl.col("value")
        merged = value.median().cast(pl.String) if numeric else value.unique().sort().str.join("/")
        by_node = (
            pl.DataFrame(
                {"node": np.concatenate([ends.source, ends.target]), "value": numbers if numeric else cells}
            )
            .drop_nulls()
            .group_by("node")
            .agg(merged, differs=value.n_unique() > 1)
        )
        blank = pl.repeat(None, size, dtype=pl.String, eager=True)
        columns.append(blank.scatter(by_node["node"], by_node["value"]).alias(name))
        if by_node["differs"].any() and not is_note(name):
            differing.append(name)
            nodes.update(by_node.filter("differs")["node"])
    if differing:
        message = (
            f"For {counted(len(nodes), 'node')}, the rows differ in {listed(sorted(differing), 12)}. "
            "Took the median of numbers, and every category."
        )
        notices.append(Notice("trait_values_differ", message))
    return columns
