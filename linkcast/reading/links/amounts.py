"""Each row's sample, and its amount from a weight, count or yes/no column. Zero is not observed."""

import re
from collections.abc import Sequence

import polars as pl

from linkcast.reading.numbers import as_names, as_numbers, plain_amounts, without_missing
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import role_mentioned
from linkcast.reading.table import Table, words
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

WEIGHT_WORDS = frozenset(
    {"weight", "count", "freq", "frequency", "n", "visit", "strength", "flow", "flux", "value"}
    | {"link", "linked", "interaction", "present", "presence", "observed", "observation"}
    | {"connection", "prevalence"}
)
FOUND = frozenset({"found", "confirmed", "seen"})
COUNTS = r"\b(counts?|visits|observations|sightings|interactions|freq|frequency)\b"
FILLER_WORDS = frozenset({"feeding", "trophic", "edge", "number", "num", "no", "of", "total", "is", "has"})
AMOUNT = r"(?i)abund|visit|individuals|fraction|proportion|percent|occurrence|contacts|records"
TICKS = ("x", "+", "\u2713", "\u2714", "\u221a", "\u00d7")
ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "present", "found", "seen", *TICKS), "1")
ANSWERS |= dict.fromkeys(("no", "n", "false", "f", "absent", "not found", "not seen"), "0")


def heads_weights(heading: str) -> bool:
    """True of `weight` and `Feeding Link?`, but not of `body weight`."""
    found = set(words(heading)) - FILLER_WORDS
    return bool(found) and all(
        word in WEIGHT_WORDS or word.removesuffix("s") in WEIGHT_WORDS for word in found
    )


def heads_samples(heading: str) -> bool:
    return set(words(heading)) - {"id", "code", "name", "no", "number"} == {"sample"}


def sample_columns(table: Table, others: list[int], options: ReadingOptions) -> list[int]:
    if options.sample_column == ("none",):
        return []
    named = [table.place_of(name, "sample_column") for name in options.sample_column]
    return named or [k for k in others if heads_samples(table.heading(k)) and table.columns[k].count()][:1]


def row_samples(table: Table, places: list[int], asked: bool, notices: list[Notice]) -> list[pl.Series]:
    """The column `sample`, if every row has one."""
    if not places:
        return []
    samples = as_names([without_missing(table.columns[place]) for place in places])
    if not samples.has_nulls():
        return [samples.alias("sample")]
    fault = table.fault(
        f"no sample is named under {listed(map(table.heading, places))}.", samples.is_null().arg_true()[0]
    )
    if asked:
        raise InputError(f"{fault} Fill it in, or add sample_column=none")
    notices.append(Notice("samples_unused", f"{fault} Samples are used only if every row has one."))
    return []


def weight_columns(table: Table, others: list[int], options: ReadingOptions) -> list[int]:
    """A column headed `interaction` may as well hold words, so the cells have a say too."""
    if options.weight_column:
        return (
            []
            if options.weight_column == "none"
            else [table.place_of(options.weight_column, "weight_column")]
        )
    places = [k for k in others if heads_weights(table.heading(k)) and as_amounts(table.columns[k]).count()]
    places = places or [k for k in others if _plainly_amounts(table.heading(k), table.columns[k])][:1]
    if not places:
        _refuse_unexplained_answers(table, others)
    return places


def _plainly_amounts(heading: str, cells: pl.Series) -> bool:
    """Such a heading may as well stand over dates, names or degrees of belief."""
    said, filled = words(heading), without_missing(cells).drop_nulls()
    amounts = as_amounts(filled)
    if not len(filled) or amounts.has_nulls() or (amounts < 0).any():
        return False
    answers = amounts.is_in([0.0, 1.0]).all() and (
        len(filled) == len(cells) or filled.str.to_lowercase().is_in(TICKS).all()
    )
    return said in (("reads",), ("sightings",)) or (said in (("found",), ("confirmed",)) and answers)


def row_amounts(table: Table, weights: list[int], missing: Sequence[str], notices: list[Notice]) -> pl.Series:
    """Under the heading that they came from. A row of 0 is no link, and one of null is a link."""
    if not weights:
        return pl.repeat(1.0, len(table), eager=True).alias("")
    columns = [
        _checked_amounts(table, place, missing, notices).alias(table.heading(place)) for place in weights
    ]
    observed, *others = (column.fill_null(1) > 0 for column in columns)
    for other in others:
        if (other != observed).any():
            raise table.fault(
                f"the columns {listed(map(table.heading, weights))} disagree on whether this is a link. "
                "Choose one as weight_column.",
                (other != observed).arg_true()[0],
            )

    def merit(column: pl.Series) -> tuple[bool, bool, bool]:
        """Beside a count, a yes or no says nothing more, and `visit` may be a round."""
        said = " ".join(words(column.name))
        return not column.drop_nulls().is_in([0.0, 1.0]).all(), bool(re.search(COUNTS, said)), said == "n"

    return max(columns, key=merit)


def as_amounts(cells: pl.Series) -> pl.Series:
    return as_numbers(plain_amounts(without_missing(cells)).str.to_lowercase().replace(ANSWERS))


def _checked_amounts(table: Table, place: int, missing: Sequence[str], notices: list[Notice]) -> pl.Series:
    # That 0 marks a missing trait must not make links of the zeros here.
    cells = without_missing(table.columns[place], [marker for marker in missing if marker != "0"])
    heading = quoted(table.heading(place))
    amounts = as_amounts(cells)
    unusable = (amounts < 0).fill_null(cells.is_not_null())
    if unusable.any():
        index = unusable.arg_true()[0]
        raise table.fault(
            f"{quoted(cells[index])} under {heading} is neither yes, no nor an amount of zero or more. "
            "Correct it, or add weight_column=none if every row is a link.",
            index,
        )
    if cells.count() and cells.drop_nulls().str.to_lowercase().is_in(TICKS).all():
        return amounts.fill_null(0)
    if gaps := amounts.null_count():
        if amounts.drop_nulls().is_in([0.0, 1.0]).all():
            message = f"{heading} does not say whether this is a link. Fill in 1 or 0."
            raise table.fault(message, amounts.is_null().arg_true()[0])
        message = f"{table.label}: {counted(gaps, 'row')} with no value under {heading} taken as links."
        notices.append(Notice("weight_missing", message))
    return amounts


def _refuse_unexplained_answers(table: Table, others: list[int]) -> None:
    """Zeros may say which rows are no links: in a lone extra column, or in one that sounds like an amount."""
    header = table.header or ()
    headed = [place for place in others if header and header[place] and not role_mentioned(header[place])]
    amounts = [place for place in others if header and re.search(AMOUNT, header[place])]
    for place in amounts or (headed if len(headed) == 1 else []):
        values = as_amounts(without_missing(table.columns[place]).drop_nulls())
        if values.has_nulls() or values.min() != 0 or values.max() == 0:
            continue
        # A few zeros among many amounts are traces that were rounded down.
        if values.is_in([0.0, 1.0]).all() or 10 * (values == 0).sum() >= len(values):
            raise table.fault(
                f"the column {quoted(header[place])} holds zero or no in some rows. If those are no links, "
                f"add weight_column={header[place]:.60}; if they are, weight_column=none"
            )
