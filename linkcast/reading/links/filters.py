"""The rows that `where` keeps, and the nodes that `ignore` drops."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import counted, listed, near_matches, quoted
from linkcast.reading.table import Table, folded, words
from linkcast_schemas.errors import InputError
from linkcast_schemas.readback import Notice

NETWORK_WORDS = frozenset({"network", "net", "web", "foodweb", "metaweb"})


def matching_rows(table: Table, where: Sequence[str]) -> tuple[Table, list[int]]:
    """Rows that have, in each column named, any of its values. Also gives those columns."""
    wanted = defaultdict(list)
    for condition in where:
        column, equals, value = condition.partition("=")
        # Punctuation is ignored in a heading, so `year!` and `year<` would be taken for `year`.
        compares = column.rstrip().endswith(("!", "<", ">")) and column.strip() not in (table.header or ())
        if not equals or compares:
            raise InputError(
                f"where={condition!r:.80} must have the form COLUMN=VALUE, as in where=site=North. "
                "It cannot compare or exclude: repeat it for each value to keep."
            )
        wanted[table.place_of(column.strip(), "where")].append(value)
    for place, values in wanted.items():
        cells = table.columns[place].str.to_lowercase().fill_null("")
        for value, key in zip(values, folded(values), strict=True):
            if key not in cells:
                found = table.columns[place].drop_nulls().unique().sort()
                raise table.fault(
                    f"where leaves no row with {quoted(value)} under {quoted(table.heading(place))}. "
                    f"The values there are {listed(found, 12)}.{near_matches([value], found)}"
                )
        table = table.keeping(cells.is_in(folded(values)))
    return table, list(wanted)


def refuse_several_networks(table: Table, places: list[int]) -> None:
    for place in places:
        heading = table.heading(place)
        found = set(words(heading)) - {"name", "id", "code", "food"}
        if found and found <= NETWORK_WORDS:
            networks = table.columns[place].drop_nulls().unique().sort()
            if len(networks) > 1:
                raise table.fault(
                    f"the column {quoted(heading)} names {len(networks)} networks ({listed(networks, 12)}). "
                    f"Choose one, as in where={heading:.60}={networks[0]:.60}, repeat where to pool them, "
                    f"or send the service group_column={heading:.60} to run each."
                )


def without_ignored(links: NamedPairs, ignore: Sequence[str], notices: list[Notice]) -> NamedPairs:
    """The partners of an ignored node stay, even if it was their only link."""
    if not ignore or links.absent:
        return links
    keys = folded(ignore)
    source, target = (pl.col(side).str.to_lowercase().is_in(keys) for side in ("source", "target"))
    dropped = links.rows.filter(source | target)
    sources, targets = (
        pl.concat([names, dropped[side]]).to_frame(side).filter(~ignored).to_series()
        for names, side, ignored in zip(links.listed, ("source", "target"), (source, target), strict=True)
    )
    known = set(links.names.str.to_lowercase())
    if unknown := [name for name, key in zip(ignore, keys, strict=True) if key not in known]:
        message = f"ignore names {listed(unknown)}, which no link has.{near_matches(unknown, links.names)}"
        notices.append(Notice("ignore_unmatched", message))
    if len(dropped):
        notices.append(Notice("ignored", f"Left out {counted(len(dropped), 'row')} of the nodes in ignore."))
    return replace(links, rows=links.rows.filter(~(source | target)), listed=(sources, targets))
