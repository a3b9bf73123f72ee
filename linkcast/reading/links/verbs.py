"""A column of verbs, as in GloBI files, where the source of `eats` is the eater."""

from dataclasses import dataclass

import polars as pl

from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table

EATS = ["eats", "preyson", "preysupon", "feedson", "consumes", "predatorof"]
EATEN = ["eatenby", "iseatenby", "preyeduponby", "preyedonby", "consumedby", "preyof"]
USES = ["parasiteof", "parasitoidof", "pathogenof", "hashost", "pollinates", "visits", "visitsflowersof"]
USES += ["parasitizes", "parasitises", "ectoparasiteof", "endoparasiteof", "infects", "dispersalvectorof"]
USED = ["hasparasite", "hasparasitoid", "haspathogen", "hostof", "pollinatedby", "flowersvisitedby"]
USED += [
    "parasitizedby",
    "parasitisedby",
    "hasectoparasite",
    "hasendoparasite",
    "visitedby",
    "hasdispersalvector",
]
VERBS = EATS + EATEN + USES + USED


@dataclass(frozen=True, eq=False)
class Verbs:
    place: int
    backwards: pl.Series
    """The rows whose subject is the consumer."""
    feeding: bool


def _as_verbs(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().str.replace_all("[ _-]", "").fill_null("")


def holds_verbs(cells: pl.Series) -> bool:
    distinct = cells.unique()
    return len(distinct) <= 2 * len(VERBS) and _as_verbs(distinct).is_in(VERBS).any()


def find_verbs(table: Table, others: list[int]) -> Verbs | None:
    for place in (place for place in others if holds_verbs(table.columns[place])):
        verbs = _as_verbs(table.columns[place])
        known = verbs.is_in(VERBS)
        if known.all():
            return Verbs(place, verbs.is_in(EATS + USES), verbs.is_in(EATS + EATEN).any())
        index = (~known).arg_true()[0]
        raise table.fault(
            f"the direction of {quoted(table.row(index)[place])} is not known. Keep the other rows, as in "
            f"where={table.heading(place):.60}={table.columns[place].filter(known)[0]}",
            index,
        )
    return None
