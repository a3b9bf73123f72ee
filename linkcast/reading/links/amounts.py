"""The amount of each row, from a weight, count or yes/no column. Zero records a pair as not observed."""

import re
from collections.abc import Sequence

import polars as pl

from linkcast.reading.numbers import as_numbers, plain_numbers, without_missing
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import role_mentioned
from linkcast.reading.table import Table, words
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

WEIGHT_WORDS = frozenset(
    {"weight", "count", "freq", "frequency", "n", "visit", "strength", "flow", "flux", "value"}
    | {"link", "linked", "interaction", "present", "presence", "observed", "observation"}
    | {"connection", "prevalence"}
)
FILLER_WORDS = frozenset({"feeding", "trophic", "edge", "number", "num", "no", "of", "total", "is", "has"})
AMOUNT = r"(?i)abund|visit|individuals|fraction|proportion|percent|occurrence|contacts|records"
ANSWERS = {"yes": "1", "y": "1", "true": "1", "t": "1", "present": "1"}
ANSWERS |= {"no": "0", "n": "0", "false": "0", "f": "0", "absent": "0"}


def heads_weights(heading: str) -> bool:
    """True of `weight` and `Feeding Link?`, but not of `body weight`."""
    found = set(words(heading)) - FILLER_WORDS
    return bool(found) and all(
        word in WEIGHT_WORDS or word.removesuffix("s") in WEIGHT_WORDS for word in found
    )


def weight_columns(table: Table, others: list[int], options: ReadingOptions) -> list[int]:
    """A column headed `interaction` may as well hold words, so the cells have a say too."""
    if options.weight_column:
        return (
            []
            if options.weight_column == "none"
            else [table.place_of(options.weight_column, "weight_column")]
        )
    places = [k for k in others if heads_weights(table.heading(k)) and _amounts(table.columns[k]).count()]
    if not places:
        _refuse_unexplained_answers(table, others)
    return places


def row_amounts(table: Table, weights: list[int], missing: Sequence[str], notices: list[Notice]) -> pl.Series:
    """1 where the table gives none. A row of 0 is no link."""
    if not weights:
        return pl.repeat(1.0, len(table), eager=True)
    amounts, *rest = (_checked_amounts(table, place, missing, notices) for place in weights)
    observed = amounts > 0
    headings = listed(map(table.heading, weights))
    for other in (each > 0 for each in rest):
        if (other != observed).any():
            message = (
                f"the columns {headings} disagree on whether this is a link. Choose one as weight_column."
            )
            raise table.fault(message, (other != observed).arg_true()[0])
    if zeros := int((~observed).sum()):
        message = (
            f"{table.label}: {counted(zeros, 'row')} with zero or no under {headings} taken as not observed. "
            "Such a pair is no link, and is still ranked; to rule it out, list it in absences."
        )
        notices.append(Notice("not_observed", message))
    return amounts


def _amounts(cells: pl.Series) -> pl.Series:
    return as_numbers(plain_numbers(without_missing(cells)).str.to_lowercase().replace(ANSWERS))


def _checked_amounts(table: Table, place: int, missing: Sequence[str], notices: list[Notice]) -> pl.Series:
    # That 0 marks a missing trait must not make links of the zeros here.
    cells = without_missing(table.columns[place], [marker for marker in missing if marker != "0"])
    heading = quoted(table.heading(place))
    amounts = _amounts(cells)
    unusable = (amounts < 0).fill_null(cells.is_not_null())
    if unusable.any():
        index = unusable.arg_true()[0]
        raise table.fault(
            f"{quoted(cells[index])} under {heading} is neither yes, no nor an amount of zero or more. "
            "Correct it, or add weight_column=none if every row is a link.",
            index,
        )
    if gaps := amounts.null_count():
        if amounts.drop_nulls().is_in([0.0, 1.0]).all():
            message = f"{heading} does not say whether this is a link. Fill in 1 or 0."
            raise table.fault(message, amounts.is_null().arg_true()[0])
        message = f"{table.label}: {counted(gaps, 'row')} with no value under {heading} taken as links."
        notices.append(Notice("weight_missing", message))
    return amounts.fill_null(1)


def _refuse_unexplained_answers(table: Table, others: list[int]) -> None:
    """Zeros may say which rows are no links: in a lone extra column, or in one that sounds like an amount."""
    header = table.header or ()
    headed = [place for place in others if header and header[place] and not role_mentioned(header[place])]
    amounts = [place for place in others if header and re.search(AMOUNT, header[place])]
    for place in amounts or (headed if len(headed) == 1 else []):
        values = _amounts(without_missing(table.columns[place]).drop_nulls())
        if values.has_nulls() or values.min() != 0 or values.max() == 0:
            continue
        # A few zeros among many amounts are traces that were rounded down.
        if values.is_in([0.0, 1.0]).all() or 10 * (values == 0).sum() >= len(values):
            raise table.fault(
                f"the column {quoted(header[place])} holds zero or no in some rows. If those are no links, "
                f"add weight_column={header[place]:.60}; if they are, weight_column=none"
            )
