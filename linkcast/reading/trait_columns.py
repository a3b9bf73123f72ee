"""What kind of trait each column is, or why it is none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkcast.errors import InputError
from linkcast.reading import trait_headings as headings
from linkcast.reading.names import commonest_spellings
from linkcast.reading.numbers import as_numbers, doubtful_comma, without_missing
from linkcast.reading.phrases import quoted
from linkcast.reading.readback import Notice
from linkcast.reading.table import all_match
from linkcast.reading.taxonomy import rank_columns, read_taxonomy
from linkcast.traits import CategoricalTrait, NumericTrait, Trait

LOG_SCALE_SPAN = 100
MOST_CATEGORIES = 500
FREE_TEXT_WORDS = 6
DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?"
LEAKS = "it is computed from the links, and would give the answer away"


@dataclass(frozen=True)
class LeftOut:
    reason: str


def read_traits(columns: Sequence[pl.Series], notices: list[Notice]) -> tuple[Trait, ...]:
    """Each column is named by its heading and has one cell per node."""
    columns = sorted(columns, key=lambda column: column.name)
    names = Counter(column.name for column in columns)
    if twice := [name for name, count in names.items() if name and count > 1]:
        raise InputError(f"traits: there are two traits called {quoted(twice[0])}. Rename or remove one.")
    traits: list[Trait] = []
    if ranks := rank_columns(columns):
        traits.append(read_taxonomy("taxonomic ranks" if "taxonomy" in names else "taxonomy", ranks))
    taken = {cells.name for cells in ranks.values()}
    for column in (column for column in columns if column.name not in taken):
        trait = _read_column(column.name, without_missing(column))
        if isinstance(trait, LeftOut):
            shown = f"the column {quoted(column.name)}" if column.name else "a column"
            notices.append(Notice("trait_left_out", f"Left {shown} out of the traits: {trait.reason}."))
        else:
            traits.append(trait)
    return tuple(sorted(traits, key=lambda trait: trait.name))


def _read_column(name: str, cells: pl.Series) -> Trait | LeftOut:
    if not name:
        return LeftOut("it has no heading")
    if not cells.count():
        return LeftOut("it is empty")
    if headings.is_from_links(name):
        return LeftOut(LEAKS)
    if headings.is_note(name):
        return LeftOut("it is free text")
    if all_match(cells, DATE):
        return LeftOut("it holds dates")
    if headings.is_code(name):
        return (
            LeftOut("it is an identifier")
            if cells.drop_nulls().is_unique().all()
            else _categories(name, cells)
        )
    numbers = as_numbers(cells)
    if 2 * numbers.count() >= cells.count():
        return _numeric(name, cells, numbers)
    return _categories(name, cells)


def _numeric(name: str, cells: pl.Series, numbers: pl.Series) -> NumericTrait | LeftOut:
    # Among categories `none` is an answer, so it is a gap only here.
    gaps = cells.is_null() | cells.str.to_lowercase().is_in(["none", "nd"])
    strays = cells.filter(numbers.is_null() & ~gaps)
    if len(strays):
        return LeftOut(
            f"it mixes numbers with text such as {quoted(str(strays.min()))}; correct or clear that"
        )
    if doubtful := doubtful_comma(cells):
        return LeftOut(
            f"the comma in {quoted(doubtful)} could mark thousands or decimals; write it without one"
        )
    values = numbers.to_numpy()
    least, greatest = float(np.nanmin(values)), float(np.nanmax(values))
    if headings.may_be_trophic_level(name) and least >= 0 and greatest <= 7:
        return LeftOut(LEAKS)
    spans_orders = least > 0 and greatest >= LOG_SCALE_SPAN * least
    return NumericTrait(name, values.copy(), log_scale=spans_orders and not headings.is_logarithm(name))


def _categories(name: str, cells: pl.Series) -> CategoricalTrait | LeftOut:
    parts = (
        pl.DataFrame({"part": cells.str.extract_all(r"[^/;|,]+")})
        .with_row_index("node")
        .explode("part")
        .with_columns(pl.col("part").str.strip_chars())
        .filter(pl.col("part") != "")
        .with_columns(key=pl.col("part").str.to_lowercase())
    )
    if parts.is_empty():
        return LeftOut("it is empty")
    if np.median(parts["part"].str.count_matches(r"\S+").to_numpy()) >= FREE_TEXT_WORDS:
        return LeftOut("it is free text")
    if cells.count() > 5 and parts["key"].is_duplicated().sum() < 0.2 * len(parts):
        return LeftOut("nearly every node has its own value, as with an identifier or free text")
    found = commonest_spellings(parts["part"], parts["key"])
    if len(found) > MOST_CATEGORIES:
        return LeftOut(f"it has {len(found):,} categories, and at most {MOST_CATEGORIES} can be used")
    members = np.zeros((len(cells), len(found)), bool)
    category = parts["key"].cast(pl.Enum(found["key"])).to_physical()
    members[parts["node"].to_numpy(), category.to_numpy()] = True
    return CategoricalTrait(name, tuple(found["name"]), members)
