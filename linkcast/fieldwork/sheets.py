"""A later file of links: its layout, which way round it runs, and the layers of its rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.reading import ReadingOptions, Source
from linkcast.reading.files.graph import Graph
from linkcast.reading.files.sources import open_network
from linkcast.reading.inputs import require_within
from linkcast.reading.links.edge_list import read_edge_list
from linkcast.reading.links.filters import without_ignored
from linkcast.reading.links.headers import with_pair_header
from linkcast.reading.links.matrix import read_matrix
from linkcast.reading.links.matrix_layout import find_matrix
from linkcast.reading.links.shapes import read_links
from linkcast.reading.margins import MARGIN_ROWS, without_margins
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.nodes.numbering import UNKNOWN, Nodes
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import names_both_ends
from linkcast.reading.table import Table, places_named
from linkcast.reading.time.columns import heads_times
from linkcast.reading.time.layers import MOST_AS_THEY_STAND, layer_rows
from linkcast_schemas.options import MOST_LAYERS
from linkcast_schemas.readback import Notice

NEARLY_ALL = 0.9
FEW_LINKS = 5
BACKWARDS_BY_CHANCE = 2.5
"""In standard deviations of a sign test, so that it takes seven rows or more to refuse a file."""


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


def place_in_layers(
    links: NamedPairs,
    pairs: Pairs,
    files: Sequence[str],
    network: Network,
    predicted: int,
    options: ReadingOptions,
    notices: list[Notice],
) -> tuple[list[str], Indices]:
    """The label of every layer, old and new, and the layer of each row. `pairs` are the rows' links."""
    labels = [layer.label for layer in network.layers]
    if files:
        layer_of = len(labels) + links.rows["layer"].to_numpy()
        for label in files:
            labels.append(_unused(labels) if label in labels or label.isdecimal() else label)
    elif "time" in links.rows.columns:
        layer_of = _by_time(links, labels, options, notices)
    else:
        layer_of = np.full(len(links.rows), predicted)
        labels += [_unused(labels)] if predicted == len(labels) and len(pairs) else []
    if not files and len(pairs) and layer_of[links.observed.to_numpy()].min() >= predicted:
        _refuse_history(links, pairs, network)
    require_within("layers", len(labels), MOST_LAYERS, "layers")
    if added := labels[len(network.layers) :]:
        message = (
            f"{links.label}: took {listed(added)} to follow the layer {quoted(network.layers[-1].label)}."
        )
        notices.append(Notice("layers_added", message))
    return labels, layer_of


def _by_time(links: NamedPairs, labels: list[str], options: ReadingOptions, notices: list[Notice]) -> Indices:
    """Adds the labels that are new to `labels`."""
    times = links.rows["time"].n_unique()
    if times > MOST_AS_THEY_STAND and not (options.period or options.layer_count):
        # Cut into equal parts, these times would no longer match the job's layers.
        options = options.model_copy(update={"layer_count": times})
    layering = layer_rows(links.rows, links.time_heading, options, notices)
    last = labels[-1]
    added = [label for label in layering.labels if label not in labels]
    labels += added
    places = np.array([labels.index(label) for label in layering.labels])
    early = [layering.labels[place] for place in np.flatnonzero(np.diff(places) < 0)]
    if early := early or [label for label in added if _plainly_before(label, last)]:
        raise links.table.fault(
            f"its layer {quoted(early[0])} does not fit the order of the job's layers, which end at "
            f"{quoted(last)}. Send the whole network as a new job or, if it does follow, send it as layers."
        )
    layer_of: Indices = places[layering.layer_of]
    return layer_of


def _plainly_before(label: str, other: str) -> bool:
    """Only whole numbers, and labels that start with a year, show their order by themselves."""
    for pattern in ("[0-9]+$", "[0-9]{4}([-/][0-9]{2})*(?![0-9])"):
        if (one := re.match(pattern, label)) and (two := re.match(pattern, other)):
            parts = ([int(part) for part in re.split("[-/]", each[0])] for each in (one, two))
            return next((a < b for a, b in zip(*parts, strict=False) if a != b), False)
    return False


def _refuse_history(links: NamedPairs, pairs: Pairs, network: Network) -> None:
    """Every link ever seen, taken for one season's, would flatter a ranking and mislead the next."""
    past = network.links.without(network.layers[-1].links)
    shares = (known.within(pairs).mean() for known in (past, network.links))
    if len(past) >= FEW_LINKS and min(shares) >= NEARLY_ALL:
        raise links.table.fault(
            "it holds nearly every link of every earlier layer, so it looks like the whole network, but no "
            "times tie its rows to the job's layers. Send only the new rows, or name the time_column. "
            "If it is one new layer, send it as layers."
        )


def _unused(labels: list[str]) -> str:
    numbers = range(len(labels) + 1, 2 * len(labels) + 2)
    return next(str(number) for number in numbers if str(number) not in labels)


def with_sides_right(links: NamedPairs, nodes: Nodes, notices: list[Notice]) -> tuple[NamedPairs, int]:
    """Turns the rows whose names belong on the opposite sides of a bipartite network, and counts them."""
    sources, targets = nodes.groups
    if (targets.numbers(sources.names) != UNKNOWN).any():
        # Users and topics may both be numbered from 1, and then a name shows no side.
        note_if_assumed(links, notices)
        return links, 0
    one, other = links.rows["source"], links.rows["target"]
    fits, fits_turned = (
        (ends.source != UNKNOWN) | (ends.target != UNKNOWN)
        for ends in (nodes.pairs(one, other), nodes.pairs(other, one))
    )
    whole_file = fits_turned.sum() > fits.sum()
    backwards = ~fits & (fits_turned | whole_file)
    if not backwards.any():
        return links, 0
    message = (
        f"{links.label}: turned {counted(int(backwards.sum()), 'row')} round to fit the network's sides."
    )
    notices.append(Notice("rows_turned", message))
    turned = links.turned(pl.Series(backwards))
    if whole_file:
        turned = replace(turned, listed=links.listed[::-1], source_role=None, target_role=None)
    return turned, int(backwards.sum())


def require_forwards(
    links: NamedPairs, nodes: Nodes, network: Network, given: ReadingOptions, notices: list[Notice]
) -> None:
    """Refuses a directed file that plainly runs against the network, unless its columns were named."""
    if given.source_column or given.target_column or given.rows:
        return
    rows = links.rows.filter(links.observed)
    pairs = nodes.pairs(rows["source"], rows["target"])
    pairs = pairs[(pairs.source != UNKNOWN) & (pairs.target != UNKNOWN)].distinct()
    known = network.links
    outward, inward = (np.bincount(ends, minlength=network.size) for ends in (known.source, known.target))
    forwards, backwards = (
        np.where(way.within(known), np.inf, outward[way.source] * inward[way.target])
        for way in (pairs, pairs.reversed())
    )
    against, along = int((backwards > forwards).sum()), int((forwards > backwards).sum())
    if against - along > BACKWARDS_BY_CHANCE * np.sqrt(against + along):
        fix = "rows=source or rows=target" if links.from_matrix else "source_column and target_column"
        raise links.table.fault(
            f"it seems to run the other way round from the job's network: {against:,} of its pairs fit "
            f"better backwards, and {along:,} as they are. In the job, for example, "
            f"{quoted(network.names[known.source[0]])} is the source and "
            f"{quoted(network.names[known.target[0]])} the target. Say which way it runs with {fix}."
        )
    note_if_assumed(links, notices)


def note_if_assumed(links: NamedPairs, notices: list[Notice]) -> None:
    if len(links.rows) and not links.has_roles:
        source, target = links.rows.select("source", "target").row(0)
        message = (
            f"{links.label}: nothing says which way its pairs run, so {quoted(source)} was taken as a source "
            f"and {quoted(target)} as its target. In a food web the source is the one eaten."
        )
        notices.append(Notice("direction_assumed", message))
