"""Numbers and gaps as people type them."""

import polars as pl

from linkcast.reading.table import all_match

NUMBER = r"[-+\u2212]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
INTEGER = r"-?[0-9]+"
MISSING = (
    r"(?i)^(?:na|#?n/a|n\.a\.|<na>|nan|null|n\.d\.|unknown|missing"
    r"|\?+|\.|[-\u2013\u2014]+|-9{3,}(?:[.,]0+)?)$"
)
THOUSANDS = r"[-+]?[1-9][0-9]{0,2},[0-9]{3}"


def without_missing(cells: pl.Series) -> pl.Series:
    """Markers such as NA and -999 become null."""
    return cells.set(cells.str.contains(MISSING).fill_null(False), None)


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is not a finite number. A comma is a decimal mark."""
    plain = cells.str.replace(",", ".", literal=True).str.replace("\u2212", "-", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def doubtful_comma(cells: pl.Series) -> str | None:
    """A value such as 1,250 whose comma the rest of the column does not show to be a decimal mark."""
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    grouped = with_comma.filter(with_comma.str.contains(f"^{THOUSANDS}$"))
    if all_match(with_comma, THOUSANDS) or (len(grouped) and cells.str.contains(".", literal=True).any()):
        return str(grouped.min())
    return None
