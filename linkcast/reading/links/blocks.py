"""Lists of pairs that stand one below another in a file."""

import polars as pl

from linkcast.reading.links.end_columns import EndColumns
from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table
from linkcast_schemas.readback import Notice

PLACE = r"(?i)^(site|plot|station|transect|location|network|(food ?)?web)\b"


def as_one_block(table: Table, ends: EndColumns, notices: list[Notice]) -> Table:
    """Files pasted together are one list, unless titles set them apart."""
    again = _repeats_header(table, ends)
    if not table.from_list:
        _refuse_titles(table, ends, again)
    if again.any():
        message = (
            f"{table.label}: the header appears again in row {table.row_numbers.filter(again)[0]}. "
            "The rows above and below it were read as one list."
        )
        notices.append(Notice("header_repeated", message))
    return table.keeping(~again)


def _repeats_header(table: Table, ends: EndColumns) -> pl.Series:
    if table.header is None or not (ends.source_role or ends.target_role):
        return pl.repeat(False, len(table), eager=True)
    places = (ends.source[0], ends.target[0])
    headings = [table.header[place].lower() for place in places]
    source, target = (table.columns[place].str.to_lowercase() for place in places)
    turned = ((source == headings[1]) & (target == headings[0])).fill_null(False)
    if turned.any():
        raise table.fault("the header appears again, in another order. Keep to one.", turned.arg_true()[0])
    return ((source == headings[0]) & (target == headings[1])).fill_null(False)


def _refuse_titles(table: Table, ends: EndColumns, is_header: pl.Series) -> None:
    """A title is alone in its row, is no linked node, and has links above and below it."""
    alone = pl.Series(table.filled().sum(axis=1) == 1)
    if not alone.any():
        return
    text = pl.select(pl.coalesce(column.alias(str(k)) for k, column in enumerate(table.columns))).to_series()
    linked = table.selecting([*ends.source, *ends.target]).keeping(~alone).cells()
    strange = alone & ~text.is_in(linked.implode())
    between = ((~alone).cum_sum() > 0) & ((~alone).cum_sum(reverse=True) > 0)
    # A species without partners is alone in its row too, so a title has to show itself in one more way.
    shown = is_header.shift(-1) | (table.row_numbers.diff() > 1) | text.str.contains(PLACE)
    titles = strange & between & (shown.fill_null(False) | (strange[0] and not alone[1:2].any()))
    if titles.any():
        index = titles.arg_true()[0]
        raise table.fault(
            f"{quoted(text[index])} looks like the title of another network. To keep networks apart, name "
            "each row's in a column, for where or group_column. To pool them, remove such rows.",
            index,
        )
