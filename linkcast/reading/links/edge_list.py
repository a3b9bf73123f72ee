"""A table of pairs to named pairs, each from source to target."""

from dataclasses import dataclass, replace

import polars as pl

from linkcast.reading.links.amounts import row_amounts, row_samples, sample_columns, weight_columns
from linkcast.reading.links.end_columns import FIX, EndColumns, find_end_columns, find_verbs
from linkcast.reading.links.end_traits import end_traits, note_life_stages
from linkcast.reading.links.filters import matching_rows, refuse_several_networks
from linkcast.reading.links.headers import with_pair_header
from linkcast.reading.margins import without_closing_notes, without_margins
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.numbers import as_names
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import ROLES, role_mentioned
from linkcast.reading.table import Table, all_match, places_named
from linkcast.reading.time.columns import find_times, heads_times
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

DITTO = ['"', "''", "\u3003", "\u201d", "ditto", "idem"]
PLACE = r"(?i)^(site|plot|station|transect|location|network|(food ?)?web)\b"


@dataclass(frozen=True)
class Layout:
    """What the columns are for. It is settled on the whole table, and so holds for any part of it."""

    ends: EndColumns
    filtered: list[int]
    weights: list[int]
    samples: list[int]
    others: list[int]


def read_edge_list(
    table: Table, options: ReadingOptions, notices: list[Notice], ends: EndColumns | None = None
) -> NamedPairs:
    return read_rows(*find_layout(table, options, notices, ends), options, notices)


def find_layout(
    table: Table,
    options: ReadingOptions,
    notices: list[Notice],
    ends: EndColumns | None = None,
    group: int | None = None,
) -> tuple[Table, Layout]:
    """Also gives the rows that count. `ends` are given where the format fixes them."""
    table, filtered = matching_rows(table, options.where)
    if ends is None:
        ends = find_end_columns(table, options, filtered if group is None else [*filtered, group])
        if not table.from_list:
            table = without_closing_notes(table, (*ends.source, *ends.target), notices)
        table = as_one_block(table, ends, notices)
    others = [place for place in ends.others(table) if place != group]
    timed = [table.place_of(name, "time_column") for name in options.time_column]
    samples = sample_columns(table, others, options)
    untimed = [k for k in others if k not in (*timed, *samples) and not heads_times(table.heading(k))]
    weights = weight_columns(table, untimed, options)
    return table, Layout(
        ends, filtered, weights, samples, [place for place in others if place not in weights]
    )


def read_rows(table: Table, layout: Layout, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    ends, filtered = layout.ends, layout.filtered
    table, pairs = _complete_pairs(table, ends, notices)
    refuse_several_networks(table, [place for place in layout.others if place not in filtered])
    times = find_times(table, layout.others, options, notices)
    others = [place for place in layout.others if place not in (*times.places, *layout.samples)]
    amounts = row_amounts(table, layout.weights, options.missing, notices)
    traits, trait_places = end_traits(table, ends, others)
    note_life_stages(table, ends, pairs, others, notices)
    samples = row_samples(table, layout.samples, bool(options.sample_column), notices)
    rows = pairs.rows.with_columns(
        *samples, *times.columns, *traits, amount=amounts.fill_null(1), uncounted=amounts.is_null()
    )
    pairs = replace(pairs, rows=rows, time_heading=times.heading, amount_heading=amounts.name)
    pairs, verb_places = _by_verbs(pairs, table, ends, others)
    # Gephi and Mangal say in a column whether each link has a direction.
    mutual = [place for place in others if all_match(table.columns[place], "(?i)undirected")]
    pairs = replace(pairs, kind="undirected") if mutual else pairs
    used = {*filtered, *trait_places, *verb_places, *mutual}
    if unused := [table.heading(place) for place in others if place not in used]:
        shown = listed((f"column {name}" if name.isdecimal() else name for name in unused), 12)
        message = f"{table.label}: did not use {shown}. Rows are pooled whatever they hold there."
        notices.append(Notice("columns_unused", message))
    return pairs


def read_pairs(
    table: Table, nodes: pl.Series, options: ReadingOptions, notices: list[Notice]
) -> NamedPairs | None:
    """A list of pairs among known nodes, in which every row counts; None if it has no rows."""
    table = without_margins(table, notices)
    first = table.header or (table.row(0) if len(table) else ())
    columns = {"source_column": options.source_column, "target_column": options.target_column}
    shared = all(places_named(name, first) for names in columns.values() for name in names)
    options = ReadingOptions.model_validate(columns if shared else {})
    table = with_pair_header(table, nodes, options, notices)
    if not len(table):
        return None
    ends = find_end_columns(table, options)
    table, pairs = _complete_pairs(as_one_block(table, ends, notices), ends, notices)
    return _by_verbs(pairs, table, ends, ends.others(table))[0]


def _complete_pairs(table: Table, ends: EndColumns, notices: list[Notice]) -> tuple[Table, NamedPairs]:
    """The rows that have both names."""
    source, target = (as_names(table.selecting(places).columns) for places in ends.both)
    _refuse_implied_names(table, *((source, target) if ends.source < ends.target else (target, source)))
    lacking = source.is_null() | target.is_null()
    if count := int(lacking.sum()):
        index = lacking.arg_true()[0]
        if 2 * count >= len(table):
            raise table.fault(f"a name is missing, here and in half or more of all rows. {FIX}", index)
        message = (
            f"{table.label}: left out {counted(count, 'row')} lacking one of the two names, "
            f"starting with row {table.row_numbers[index]}."
        )
        notices.append(Notice("incomplete_rows", message))
    return table.keeping(~lacking), NamedPairs(
        table.label,
        pl.DataFrame({"source": source, "target": target, "row": table.row_numbers}).filter(~lacking),
        ends.source_role,
        ends.target_role,
        headings=table.selecting([ends.source[0], ends.target[0]]).header,
        swapped=ends.source > ends.target,
    )


def _refuse_implied_names(table: Table, left: pl.Series, right: pl.Series) -> None:
    """People write a name once, and leave blanks or ditto marks below it."""
    implied = left.is_in(DITTO).fill_null(False) | right.is_in(DITTO).fill_null(False)
    if left.null_count() > 1 and left[0] and left.drop_nulls().is_unique().all():
        implied |= left.is_null() & right.is_not_null()
    if implied.any():
        message = "a name is missing, and may be the one above. Write both names in every row."
        raise table.fault(message, implied.arg_true()[0])


def _by_verbs(
    pairs: NamedPairs, table: Table, ends: EndColumns, others: list[int]
) -> tuple[NamedPairs, list[int]]:
    """Where the headings say no more than source and target, a column of verbs sets the direction."""
    role = role_mentioned(table.heading(ends.source[0]))
    plain = all(
        each is None or each.relation == "plain" for each in (role, ends.source_role, ends.target_role)
    )
    verbs = find_verbs(table, others) if plain and (role or not pairs.has_roles) else None
    if verbs is None:
        return pairs, []
    # A user who has named the object's column as the source has turned the rows already.
    turned = pairs.turned(~verbs.backwards if role and role.side == "target" else verbs.backwards)
    source, target = (ROLES["resource"], ROLES["consumer"]) if verbs.feeding else (ROLES["host"], None)
    return replace(turned, source_role=source, target_role=target), [verbs.place]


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
