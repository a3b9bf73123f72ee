"""A column that says which way each row runs: a verb such as `eats`, or whether it has a direction at all."""

from dataclasses import replace

import polars as pl

from linkcast.network import Kind
from linkcast.reading.headings import ROLES, role_mentioned
from linkcast.reading.layout.description import Ends
from linkcast.reading.layout.ends import EATEN, EATS, USES, VERBS, as_verbs, holds_verbs
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table, all_match
from linkcast_schemas.errors import Suggestion


def by_verbs(pairs: NamedPairs, table: Table, ends: Ends, others: list[int]) -> tuple[NamedPairs, list[int]]:
    """Where the headings say no more than source and target, verbs set the direction. With their place."""
    role = role_mentioned(table.heading(ends.source[0]))
    plain = all(
        each is None or each.relation == "plain" for each in (role, ends.source_role, ends.target_role)
    )
    places = [k for k in others if plain and (role or not pairs.stated) and holds_verbs(table.columns[k])][:1]
    if not places:
        return pairs, []
    cells = table.columns[places[0]]
    verbs = as_verbs(cells)
    if not (known := verbs.is_in(VERBS)).all():
        index, kept = (~known).arg_true()[0], cells.filter(known).unique().sort()
        way = Suggestion(
            "Keep the other rows", {"where": [f"{table.naming(places)[0]}={verb}" for verb in kept]}
        )
        raise table.fault(f"the direction of {quoted(cells[index] or '')} is not known.", index, [way])
    # A user who has named the object's column as the source has turned the rows already.
    backwards = verbs.is_in(EATS + USES) != bool(role and role.side == "target")
    turned = replace(pairs.turned(backwards), reversed=None if backwards.any() else False)
    source, target = (
        (ROLES["resource"], ROLES["consumer"]) if verbs.is_in(EATS + EATEN).any() else (ROLES["host"], None)
    )
    return replace(turned, source_role=source, target_role=target, stated=True), places


def by_types(
    pairs: NamedPairs, table: Table, others: list[int], asked: Kind | None
) -> tuple[NamedPairs, list[int]]:
    """Gephi and Mangal say of each link whether it is directed. If only some are, the rest run both ways."""
    places = [place for place in others if all_match(table.columns[place], "(?i)(un)?directed")][:1]
    if not places:
        return pairs, []
    mutual = table.columns[places[0]].str.to_lowercase() == "undirected"
    if mutual.all():
        return replace(pairs, kind="undirected"), places
    if not mutual.any() or asked == "undirected":
        return pairs, places
    back = replace(pairs, rows=pairs.rows.filter(mutual & (pl.col("source") != pl.col("target")))).turned(
        True
    )
    return replace(pairs, rows=pl.concat([pairs.rows, back.rows]), kind=pairs.kind or "directed"), places
