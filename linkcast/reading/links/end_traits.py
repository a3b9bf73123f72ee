"""Columns of an edge list that describe one end of each link, such as `con.mass`."""

import re

import polars as pl

from linkcast.reading.links.amounts import heads_weights
from linkcast.reading.links.end_columns import EndColumns
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.numbers import without_missing
from linkcast.reading.phrases import counted, quoted
from linkcast.reading.roles import ROLES, SIDES, role_mentioned
from linkcast.reading.table import Table, words
from linkcast.reading.time.columns import heads_times
from linkcast_schemas.options import End
from linkcast_schemas.readback import Notice

SHARES = frozenset({"percent", "percentage", "proportion", "fraction", "number", "layer"})


def end_traits(table: Table, ends: EndColumns, others: list[int]) -> tuple[list[pl.Series], list[int]]:
    """The columns as `NamedPairs` keeps them, and their places in the table."""
    found: dict[tuple[str, ...], dict[End, tuple[int, str]]] = {}
    for place in others:
        if described := _described(table, ends, place):
            side, name = described
            # How much of a prey was eaten belongs to the link, and would give it away.
            if not (heads_weights(name) or heads_times(name) or SHARES & {*words(name)}):
                found.setdefault(words(name), {}).setdefault(side, (place, name))
    blank = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    columns = [
        (table.columns[sides[side][0]] if side in sides else blank).alias(f"{side}:{name}")
        for sides in found.values()
        for name in [min(name for _, name in sides.values())]
        for side in SIDES
    ]
    return columns, [place for sides in found.values() for place, _ in sides.values()]


def note_life_stages(
    table: Table, ends: EndColumns, pairs: NamedPairs, others: list[int], notices: list[Notice]
) -> None:
    for place in others:
        side, name = _described(table, ends, place) or ("source", "")
        if {"stage", "lifestage"} & {*words(name)}:
            stages = pl.DataFrame({"node": pairs.rows[side], "stage": without_missing(table.columns[place])})
            nodes = stages.drop_nulls().unique()["node"]
            if len(split := nodes.filter(nodes.is_duplicated()).unique().sort()):
                headings = map(table.heading, (*(ends.source if side == "source" else ends.target), place))
                message = (
                    f"{counted(len(split), 'node')}, such as {quoted(split[0])}, pooled several stages under "
                    f"{quoted(table.heading(place))}. To make each stage a node, add "
                    f"{' and '.join(f'{side}_column={heading}' for heading in headings)}, "
                    "and likewise for the other end."
                )
                notices.append(Notice("life_stages_pooled", message))


def _described(table: Table, ends: EndColumns, place: int) -> tuple[End, str] | None:
    """The end whose role opens or closes the heading, and the rest of the heading."""
    heading = table.heading(place)
    found = words(heading)
    if len(found) < 2:
        return None
    for side, end in zip(SIDES, (ends.source[0], ends.target[0]), strict=True):
        if role := role_mentioned(table.heading(end)):
            if ROLES.get(found[0]) == role:
                return side, re.sub(rf"(?i)^[\W_]*{found[0]}[\W_]*(item\b\W*)?", "", heading) or heading
            # `data source` is a citation.
            if ROLES.get(found[-1]) == role and role.relation != "plain":
                return side, re.sub(rf"(?i)[\W_]*{found[-1]}[\W_]*$", "", heading)
    return None
