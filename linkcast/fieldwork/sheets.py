"""A later file of links, read as the job's own was wherever it is laid out alike."""

from typing import Any

import polars as pl

from linkcast.network import Network
from linkcast.reading import ReadingOptions, Source
from linkcast.reading.files.graph import Graph
from linkcast.reading.files.sources import open_network
from linkcast.reading.links.edge_list import read_edge_list
from linkcast.reading.links.filters import without_ignored
from linkcast.reading.links.headers import with_pair_header
from linkcast.reading.links.matrix import read_matrix
from linkcast.reading.links.matrix_layout import find_matrix
from linkcast.reading.links.shapes import read_links
from linkcast.reading.margins import MARGIN_ROWS, without_margins
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.roles import names_both_ends
from linkcast.reading.table import Table, places_named
from linkcast.reading.time.columns import heads_times
from linkcast_schemas.readback import Notice


def read_sheet(
    source: Source, network: Network, given: ReadingOptions, earlier: ReadingOptions, notices: list[Notice]
) -> tuple[NamedPairs, ReadingOptions]:
    """The file's rows, and the options with which they were read. A season may well find nothing."""
    opened = open_network(source, "edges", given)
    if isinstance(opened, Graph):
        options = given.model_copy(update={"predict": "pooled"})
        links = read_links(source, options, notices)
    else:
        table = without_margins(opened, notices)
        options = _inheriting(table, network, given, earlier, notices)
        if matrix := find_matrix(table, options):
            links = read_matrix(matrix, options, notices)
        else:
            table = with_pair_header(table, pl.Series(network.names), options, notices)
            links = read_edge_list(table, options, notices) if len(table) else NamedPairs.none()
    return links, options


def without_left_out(links: NamedPairs, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    """What the job ignored need not turn up again, so a name that matches nothing is no news."""
    said: list[Notice] = []
    links = without_ignored(links, options.ignore, said)
    notices += [notice for notice in said if notice.code != "ignore_unmatched"]
    return links


def _inheriting(
    table: Table, network: Network, given: ReadingOptions, earlier: ReadingOptions, notices: list[Notice]
) -> ReadingOptions:
    top = [table.header] if table.header else [table.row(k) for k in range(min(len(table), MARGIN_ROWS))]
    cells = [cell for row in top for cell in row]

    def has(column: str) -> bool:
        if column.isdecimal():
            return int(column) <= len(table.columns) and not any(map(names_both_ends, top))
        return bool(places_named(column, cells))

    ends = [*earlier.source_column, *earlier.target_column]
    same_ends = all(map(has, ends)) and not (given.source_column or given.target_column)
    # Times cannot be matched to layers that were cut at equal numbers of rows.
    binned = earlier.layer_count or any(" to " in layer.label for layer in network.layers)
    timed = bool(network.layers) and not binned
    same_times = timed and (all(map(has, earlier.time_column)) if earlier.time_column else True)
    dated = same_times and bool(earlier.time_column or given.time_column or any(map(heads_times, cells)))
    fitting: dict[str, Any] = {
        "source_column": same_ends and earlier.source_column,
        "target_column": same_ends and earlier.target_column,
        "where": tuple(each for each in earlier.where if has(each.partition("=")[0].strip())),
        "weight_column": (earlier.weight_column == "none" or has(earlier.weight_column or ""))
        and earlier.weight_column,
        "rows": find_matrix(table, given) and earlier.rows,
        "time_column": same_times and earlier.time_column,
        "period": dated and not given.layer_count and earlier.period,
        "date_order": dated and earlier.date_order,
    }
    kept = {name: value for name, value in fitting.items() if value and not getattr(given, name)}
    if kept:
        shown = ", ".join(
            f"{name}={each}"
            for name, value in kept.items()
            for each in (value if isinstance(value, tuple) else [value])
        )
        notices.append(
            Notice("fields_inherited", f"{table.label}: read as the job's own were, with {shown}.")
        )
    asked = given.time_column or given.period or given.layer_count or given.layer_order
    return given.model_copy(update=kept | {"predict": None if timed or asked else "pooled"})
