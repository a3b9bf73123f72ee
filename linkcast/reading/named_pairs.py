"""Pairs of names, as every shape of input gives them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from linkcast.network import Kind
from linkcast.reading.node_table import NodeTable
from linkcast.reading.roles import ROLES, SIDES, Role
from linkcast.reading.table import Table
from linkcast_schemas.options import ReadingOptions


def _no_names() -> tuple[pl.Series, pl.Series]:
    return pl.Series(dtype=pl.String), pl.Series(dtype=pl.String)


@dataclass(frozen=True, eq=False)
class NamedPairs:
    label: str
    rows: pl.DataFrame
    """`source`, `target`, `row` (its number) and `amount` (0 where it records no link).

    There may also be `uncounted` (its amount was blank), `turned`, `sample`, `time`, `date`, `layer`,
    `moment` (a time that makes no layer), and for each trait `source:NAME` and `target:NAME`.
    """
    source_role: Role | None = None
    target_role: Role | None = None
    headings: tuple[str, ...] | None = None
    """Of the source's column and the target's."""
    swapped: bool = False
    """The file has the target's column first."""
    kind: Kind | None = None
    """If the input declares one."""
    listed: tuple[pl.Series, pl.Series] = field(default_factory=_no_names)
    """Sources and targets that are nodes whether or not they have a row, such as a matrix's labels."""
    from_matrix: bool = False
    nodes: NodeTable | None = None
    """A graph's own list of its nodes."""
    time_heading: str = ""
    amount_heading: str = ""
    fields: ReadingOptions | None = None
    """Those with which a later file was read."""
    checklist: bool = False
    """It is a plan's sheet of pairs, filled in: no other pair was looked at."""
    effort: Table | None = None
    """Of a plan's sheet of nodes, those that were sampled. Unless it `states_effort`, each has 1."""
    states_effort: bool = False
    absent: bool = False
    """No edges were given, only a list of nodes."""

    @classmethod
    def none(cls) -> NamedPairs:
        schema = {"source": pl.String, "target": pl.String, "row": pl.Int64, "amount": pl.Float64}
        rows = pl.DataFrame(schema=schema)
        return cls("traits", rows, ROLES["source"], ROLES["target"], kind="directed", absent=True)

    @property
    def table(self) -> Table:
        columns = (self.rows["source"], self.rows["target"])
        return Table(self.label, columns, self.rows["row"], (1, 2), self.headings)

    @property
    def sources(self) -> pl.Series:
        """With repeats."""
        return pl.concat([self.rows["source"], self.listed[0]])

    @property
    def targets(self) -> pl.Series:
        return pl.concat([self.rows["target"], self.listed[1]])

    @cached_property
    def names(self) -> pl.Series:
        """Distinct."""
        return pl.concat([self.sources, self.targets, *([self.nodes.names] if self.nodes else [])]).unique()

    @property
    def observed(self) -> pl.Series:
        return self.rows["amount"] > 0

    @property
    def has_roles(self) -> bool:
        return bool(self.source_role or self.target_role)

    @property
    def feeding(self) -> bool:
        return any(role and role.relation == "feeding" for role in (self.source_role, self.target_role))

    def traits(self) -> Iterator[tuple[str, pl.Series, pl.Series]]:
        """Each trait's name, its values for the rows' sources, and those for their targets."""
        for column in self.rows.columns:
            if column.startswith("source:"):
                name = column.removeprefix("source:")
                yield name, self.rows[column], self.rows[f"target:{name}"]

    def turned(self, backwards: pl.Series) -> NamedPairs:
        """With the two ends of some rows exchanged."""
        exchanged = [
            self.rows[other + suffix].zip_with(backwards, self.rows[side + suffix]).alias(side + suffix)
            for suffix in ("", *(f":{name}" for name, _, _ in self.traits()))
            for side, other in (SIDES, SIDES[::-1])
        ]
        swapped = self.swapped or backwards.any()
        return replace(self, rows=self.rows.with_columns(exchanged), headings=None, swapped=swapped)
