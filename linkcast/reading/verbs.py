"""A column of verbs, as in GloBI files, where the source of `eats` is the eater."""

from dataclasses import dataclass

import polars as pl

from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table

EATS = ["eats", "preyson", "preysupon", "feedson", "consumes", "predatorof"]
EATEN = ["eatenby", "iseatenby", "preyeduponby", "preyedonby", "consumedby", "preyof"]
USES = ["parasiteof", "parasitoidof", "pathogenof", "hashost", "pollinates", "visits", "visitsflowersof"]
USED = ["hasparasite", "hasparasitoid", "haspathogen", "hostof", "pollinatedby", "flowersvisitedby"]


@dataclass(frozen=True, eq=False)
class Verbs:
    place: int
    backwards: pl.Series
    """The rows whose subject is the consumer."""
    feeding: bool


def find_verbs(table: Table, others: list[int]) -> Verbs | None:
    for place in others:
        verbs = table.columns[place].str.to_lowercase().str.replace_all("[ _-]", "").fill_null("")
        known = verbs.is_in(EATS + EATEN + USES + USED)
        if known.all():
            return Verbs(place, verbs.is_in(EATS + USES), verbs.is_in(EATS + EATEN).any())
        if known.any():
            index = (~known).arg_true()[0]
            verb = quoted(table.row(index)[place])
            raise table.fault(f"the direction of {verb} is not known. Remove the rows that have it.", index)
    return None
