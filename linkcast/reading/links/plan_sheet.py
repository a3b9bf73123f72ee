"""The sheet of a sampling plan, as it comes back from the field."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from linkcast.reading.links.amounts import ANSWERS, as_amounts
from linkcast.reading.numbers import without_missing
from linkcast.reading.phrases import quoted
from linkcast.reading.roles import role_of
from linkcast.reading.table import Table

OF_PAIRS = frozenset({"rank", "source", "target", "score"})
OF_NODES = frozenset({"priority", "expected_links", "likely"})
OWN = OF_PAIRS | OF_NODES | {"find_chance", "seen_before", "not_observed", "effort"}
SCORE = r"\s*\([0-9.,e-]+\)$"


def filled_in(table: Table, nodes: Sequence[str]) -> tuple[Table, bool] | None:
    """Its pairs and what was found of each, and whether it is a plan of pairs. None for any other table."""
    header = [cell.lower() for cell in table.header or (table.row(0) if len(table) else ())]
    if not (OF_PAIRS.issubset(header) or OF_NODES.issubset(header)):
        return None
    table = table if table.header else table.headed_by_first_row()
    if OF_NODES.issubset(header):
        return _partners(table, header, nodes), False
    added = [k for k, heading in enumerate(header) if heading not in OWN]
    answers = [k for k in added if table.columns[k].str.to_lowercase().is_in([*ANSWERS, "0", "1"]).any()]
    answers = answers or [k for k in added if header[k] == "found" and table.columns[k].count()]
    if not answers and "found" in header:
        raise table.fault(
            "nothing is written under 'found'. Write yes or no for each pair that was looked for. "
            "If every row is a link, remove that column."
        )
    if not answers:
        return None
    place = next((k for k in answers if header[k] == "found"), answers[0])
    cells = without_missing(table.columns[place])
    # Beside a no, a blank is a pair that nobody got to. Beside ticks alone, it is one that was not found.
    answered = cells.is_not_null() | (not (as_amounts(cells) == 0).any())
    pairs = table.selecting([header.index("source"), header.index("target")])
    sheet = replace(
        pairs,
        columns=(*pairs.columns, cells.fill_null("no")),
        column_numbers=(*pairs.column_numbers, table.column_numbers[place]),
        header=("source", "target", "found"),
    )
    return sheet.keeping(answered), True


def _partners(table: Table, header: list[str], nodes: Sequence[str]) -> Table:
    """Each node with the names that were written beside it."""
    if "found" not in header or not table.columns[header.index("found")].count():
        raise table.fault(
            "this is a plan. Write the partners that were seen under 'found', with ; between them."
        )
    node = header.index("priority") + 1
    found = (
        pl.DataFrame({"row": range(len(table)), "name": table.columns[header.index("found")].str.split(";")})
        .explode("name")
        .with_columns(pl.col("name").str.replace(SCORE, "").str.strip_chars())
        .filter(~pl.col("name").str.to_lowercase().is_in(["", "no", "none", "nothing", "0", "-", "na"]))
    )
    if len(
        ticks := found.filter(
            pl.col("name").str.to_lowercase().is_in(list(ANSWERS)) & ~pl.col("name").is_in(nodes)
        )
    ):
        message = f"{quoted(ticks['name'][0])} does not say which partners were found. Write their names."
        raise table.fault(message, ticks["row"][0])
    role = role_of(header[node])
    ends = ("source", "target") if role and role.side == "source" else ("target", "source")
    rows = table.taking(found["row"].to_list()).selecting([node, header.index("found")])
    return replace(rows, columns=(rows.columns[0], found["name"]), header=ends)
