"""Which columns of a table hold the ends of its pairs, and which way round."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from linkcast.reading.links.amounts import heads_samples, heads_weights
from linkcast.reading.numbers import INTEGER, NUMBER, as_names, as_numbers
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.roles import ROLES, Role, heads_names, indirectness, role_mentioned, role_of
from linkcast.reading.table import Table, all_match, words
from linkcast.reading.time.columns import heads_times
from linkcast.reading.time.dates import DATE
from linkcast_schemas.options import End, ReadingOptions

FIX = "Give one pair per row, under the headings resource and consumer, or source and target."
EARLIEST_UNIX_TIME = 1e8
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


@dataclass(frozen=True)
class EndColumns:
    source: tuple[int, ...]
    target: tuple[int, ...]
    """Several columns are joined into one name."""
    source_role: Role | None = None
    target_role: Role | None = None

    @property
    def both(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return self.source, self.target

    def others(self, table: Table) -> list[int]:
        return [place for place in range(len(table.columns)) if place not in (*self.source, *self.target)]


def find_end_columns(table: Table, options: ReadingOptions, chosen_by: Sequence[int] = ()) -> EndColumns:
    """`chosen_by` are the columns by which rows were chosen."""
    if len(table.columns) < 2:
        raise table.fault(f"found one column where two are needed. Separate them by commas or tabs. {FIX}")
    if options.source_column or options.target_column:
        return _as_asked(table, options, chosen_by)
    ends = _by_roles(table) or _by_position(table, _name_columns(table, options, chosen_by))
    for side, (place,) in (("source", ends.source), ("target", ends.target)):
        _check_holds_names(table, place, side)
    return ends


def _choose(table: Table, places: list[int]) -> str:
    one, other = (table.heading(place)[:60] for place in places) if len(places) == 2 else ("COLUMN",) * 2
    return f"Name them, the one eaten or visited first, as in source_column={one} target_column={other}"


def _as_asked(table: Table, options: ReadingOptions, chosen_by: Sequence[int]) -> EndColumns:
    asked: dict[End, tuple[int, ...]] = {
        "source": tuple(table.place_of(name, "source_column") for name in options.source_column),
        "target": tuple(table.place_of(name, "target_column") for name in options.target_column),
    }
    if asked["source"] == asked["target"]:
        raise table.fault("source_column and target_column name the same column.")
    for side in [side for side, places in asked.items() if not places]:
        taken = asked["source"] + asked["target"]
        roles = [None if k in taken else role_of(heading) for k, heading in enumerate(table.header or ())]
        rest = [place for place in _name_columns(table, options, chosen_by) if place not in taken]
        if any(role and role.side == side for role in roles):
            rest = [_best(table, roles, side)]
        if len(rest) != 1:
            raise table.fault(f"add {side}_column as well: one of {listed(map(table.heading, rest), 30)}.")
        asked[side] = (rest[0],)
    source, target = (
        role if (role := role_mentioned(table.heading(places[0]))) and role.side == side else ROLES[side]
        for side, places in asked.items()
    )
    return EndColumns(asked["source"], asked["target"], source, target)


def _by_roles(table: Table) -> EndColumns | None:
    roles = [role_of(heading) for heading in table.header or ()]
    roles = [role if role and table.columns[place].count() else None for place, role in enumerate(roles)]
    # Beside prey and predator, a column headed `source` is a citation.
    for relations in (("feeding", "ecological"), ("plain",)):
        fitting = [role if role and role.relation in relations else None for role in roles]
        if len({role.side for role in fitting if role}) == 2:
            source, target = _best(table, fitting, "source"), _best(table, fitting, "target")
            return EndColumns((source,), (target,), roles[source], roles[target])
    return None


def _best(table: Table, roles: list[Role | None], side: End) -> int:
    places = [place for place, role in enumerate(roles) if role and role.side == side]
    places.sort(key=lambda place: indirectness(table.heading(place)))
    headings = [table.heading(place) for place in places]
    tied = len(places) > 1 and indirectness(headings[0]) == indirectness(headings[1])
    if tied or len({roles[place] for place in places}) > 1:
        raise table.fault(
            f"any of the columns {listed(headings)} could name the {side}. "
            f"Choose one, as in {side}_column={headings[0]:.60}"
        )
    return places[0]


def _by_position(table: Table, places: list[int]) -> EndColumns:
    named = [k for k in places if heads_names(table.heading(k)) and len(words(table.heading(k))) > 1]
    # `species 1` and `species 2`, or `taxon_a` and `taxon_b`.
    if len(named) == 2 and len({words(table.heading(place))[:-1] for place in named}) == 1:
        places = named if all(len(words(table.heading(k))[-1]) == 1 for k in named) else places
    if len(places) != 2:
        raise table.fault(
            f"cannot tell which two of the {len(table.columns)} columns "
            f"({listed(table.header or table.row(0), 30)}) name the nodes. {_choose(table, places)}. "
            "If a zero means not observed, add weight_column; if this is a matrix, add only rows=source."
        )
    first, second = places
    headings = [table.header[place] for place in places] if table.header else ["", ""]
    one, other = map(role_mentioned, headings)
    hinted = any(word in ROLES for heading in headings for word in words(heading))
    if (one and other and one.side == other.side) or (hinted and not (one or other)):
        raise table.fault(
            f"the headings {listed(headings)} leave the direction in doubt. {_choose(table, places)}"
        )
    numeric = [all_match(table.columns[place], NUMBER) for place in places]
    if numeric == [False, True] and not (other or table.from_list):
        raise table.fault(
            f"the second column holds numbers, as in a table of traits. If they are names, say so. "
            f"{_choose(table, places)}"
        )
    if (one and one.side == "target") or (other and other.side == "source"):
        return EndColumns((second,), (first,), other, one)
    return EndColumns((first,), (second,), one, other)


def _name_columns(table: Table, options: ReadingOptions, chosen_by: Sequence[int]) -> list[int]:
    """The columns left when row numbers, weights, samples, times and verbs are set aside."""
    places = list(range(len(table.columns)))
    if len(places) == 2:
        return places
    claimed = {*chosen_by, *(table.place_of(name, "time_column") for name in options.time_column)}
    if options.sample_column != ("none",):
        samples = {table.place_of(name, "sample_column") for name in options.sample_column}
        claimed |= samples or {place for place in places if heads_samples(table.heading(place))}
    if options.weight_column not in (None, "none"):
        claimed.add(table.place_of(options.weight_column or "", "weight_column"))
    places = [place for place in places if place not in claimed and not holds_verbs(table.columns[place])]
    if table.header is None:
        places = [place for place in places if not all_match(table.columns[place], DATE)]
        return places[:2] if len(places) > 2 and _only_amounts_follow(table.selecting(places)) else places
    if not table.header[0] and all_match(table.columns[0], INTEGER):
        places = [place for place in places if place]
    return [k for k in places if not (heads_weights(table.header[k]) or heads_times(table.header[k]))]


def _only_amounts_follow(table: Table) -> bool:
    """Whether a table without a header plainly has its names in the first two columns."""
    first, second, third, *_ = table.columns
    # Without a heading nobody can say whether a zero means "not observed".
    if not all((as_numbers(column.drop_nulls()) != 0).fill_null(False).all() for column in table.columns[2:]):
        return False
    numeric = [all_match(column, NUMBER) for column in (first, second)]
    if not any(numeric) or not all_match(third, INTEGER) or (as_numbers(third) > EARLIEST_UNIX_TIME).all():
        return numeric[0] == numeric[1]
    # Among three columns of whole numbers, the first may be a layer, a time or a row number.
    one, two, three = (set(column.unique()) for column in (first, second, third))
    alike = len(one & two) / len(one | two) >= len(two & three) / len(two | three)
    return all(numeric) and alike and len(three) <= min(len(one), len(two)) and len(one) < len(table)


def _check_holds_names(table: Table, place: int, side: str) -> None:
    column, heading = as_names([table.columns[place]]), table.heading(place)
    if all_match(column, NUMBER) and not all_match(column, INTEGER):
        index = (~column.str.contains(f"^{INTEGER}$")).arg_true()[0]
        message = f"{quoted(column[index])} is a measurement where a name belongs."
        raise table.fault(f"{message} If it is a name, add {side}_column={heading:.60}", index)
    if "species" in words(heading) and all_match(column, r"[a-z.]+"):
        wanted = tuple("genus" if word == "species" else word for word in words(heading))
        for genus in (other for other in table.header or () if words(other) == wanted):
            raise table.fault(
                f"{quoted(heading)} holds only the second half of each name. Join it to the genus with "
                f"{side}_column={genus:.60} and {side}_column={heading:.60}"
            )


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
