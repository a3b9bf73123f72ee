"""Numbers and gaps as people type them."""

from collections.abc import Sequence

import polars as pl

from linkcast.reading.table import all_match, folded

NUMBER = r"[-+\u2212]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
INTEGER = r"-?[0-9]+"
MISSING = (
    r"(?i)^(?:na|#?n/a|n\.a\.|<na>|nan|null|n\.d\.|unknown|missing|#[a-z/0]+[!?]"
    r"|\?+|\.|[-\u2013\u2014]+|-9{3,}(?:[.,]0+)?)$"
)
GROUPED = r"[-+\u2212]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"
WITH_UNIT = rf"^({NUMBER}) ?(%|[^\W\d]{{1,3}})$"


def without_missing(cells: pl.Series, markers: Sequence[str] = ()) -> pl.Series:
    """NA, -999 and the like become null, and so do the user's own markers."""
    missing = cells.str.contains(MISSING)
    if markers:
        missing |= cells.str.to_lowercase().is_in(folded(markers))
    return cells.set(missing.fill_null(False), None) if missing.any() else cells


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is not a finite number. A comma is a decimal mark."""
    cell = pl.col("cell").str.replace(",", ".", literal=True).str.replace("\u2212", "-", literal=True)
    number = cell.cast(pl.Float64, strict=False)
    return cells.to_frame("cell").select(pl.when(number.is_finite()).then(number)).to_series()


def plain_numbers(cells: pl.Series) -> pl.Series:
    """The column without a unit that all cells share, and without what it shows to be thousands marks."""
    if not cells.str.contains(r"[0-9][ ,'\u2019][0-9]{3}|\.[0-9]{3}[.,]|[0-9],|[0-9] ?[%\p{L}]+$").any():
        return cells
    if all_match(cells, WITH_UNIT) and cells.str.extract(WITH_UNIT, 2).drop_nulls().n_unique() == 1:
        cells = cells.str.extract(WITH_UNIT, 1)
    for mark, decimal in ((r"[ '\u2019]", "[.,]"), (",", r"\."), (r"\.", ",")):
        marked = cells.filter(cells.str.contains(mark))
        if all_match(marked, rf"{GROUPED % mark}(?:{decimal}[0-9]+)?") and (
            decimal == "[.,]" or cells.str.contains(f"{decimal}|{mark}.*{mark}").any()
        ):
            # Where 1.250 stands beside 2,500, either mark could be the decimal one.
            if decimal != "[.,]" and all_match(cells.filter(cells.str.contains(decimal)), GROUPED % decimal):
                continue
            cells = cells.str.replace_all(mark, "")
    return cells


def doubtful_comma(cells: pl.Series) -> str | None:
    """A value such as 1,250 whose comma the rest of the column does not show to be a decimal mark."""
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    if not len(with_comma):
        return None
    grouped = with_comma.filter(with_comma.str.contains(f"^{GROUPED % ','}$"))
    if len(grouped) == len(with_comma) or (len(grouped) and cells.str.contains(".", literal=True).any()):
        return str(grouped.min())
    return None


def as_names(columns: Sequence[pl.Series]) -> pl.Series:
    """The columns joined into one name. `7.0` and `7.00e+00`, as NumPy and pandas save node 7, are `7`."""
    first, *rest = map(_whole, columns)
    if not rest:
        return first
    parts = pl.DataFrame({str(k): part for k, part in enumerate([first, *map(without_missing, rest)])})
    return parts.select(
        pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).replace("", None)
    ).to_series()


def _whole(cells: pl.Series) -> pl.Series:
    if not all_match(cells, r"[0-9]{1,15}[.,]0+|[0-9]\.[0-9]+e\+(?:0[0-9]|1[0-4])"):
        return cells
    numbers = as_numbers(cells)
    return numbers.cast(pl.Int64).cast(pl.String) if (numbers == numbers.round()).all() else cells
