"""Which two columns of a table hold the ends of its pairs, and which way round."""

from dataclasses import dataclass

from linkcast.reading.numbers import INTEGER, NUMBER, as_numbers
from linkcast.reading.observed import heads_weights
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.roles import ROLES, Role, Side, indirectness, role_mentioned, role_of
from linkcast.reading.table import Table, all_match, words

FIX = "Give one pair per row, under the headings resource and consumer, or source and target."


@dataclass(frozen=True)
class EndColumns:
    source: int
    target: int
    source_role: Role | None = None
    target_role: Role | None = None


def find_end_columns(table: Table) -> EndColumns:
    if len(table.columns) < 2:
        raise table.fault(f"found one column where two are needed. Separate them by commas or tabs. {FIX}")
    _refuse_square_matrix(table)
    ends = _by_roles(table) or _by_position(table)
    for place in (ends.source, ends.target):
        _check_holds_names(table, place)
    return ends


def _by_roles(table: Table) -> EndColumns | None:
    roles = [role_of(heading) for heading in table.header or ()]
    # Beside prey and predator, a column headed `source` is a citation.
    for relations in (("feeding", "ecological"), ("plain",)):
        fitting = [role if role and role.relation in relations else None for role in roles]
        if len({role.side for role in fitting if role}) == 2:
            source, target = _best(table, fitting, "source"), _best(table, fitting, "target")
            return EndColumns(source, target, roles[source], roles[target])
    return None


def _best(table: Table, roles: list[Role | None], side: Side) -> int:
    header = table.header or ()
    places = [place for place, role in enumerate(roles) if role and role.side == side]
    places.sort(key=lambda place: indirectness(header[place]))
    tied = len(places) > 1 and indirectness(header[places[0]]) == indirectness(header[places[1]])
    if tied or len({roles[place] for place in places}) > 1:
        rivals = listed(header[place] for place in places)
        raise table.fault(f"any of the columns {rivals} could name the {side}. Keep only one of them.")
    return places[0]


def _by_position(table: Table) -> EndColumns:
    places = _name_columns(table)
    if len(places) != 2:
        found = listed(table.header or table.row(0))
        raise table.fault(
            f"cannot tell which two of the {len(table.columns)} columns ({found}) name the nodes. "
            f"{FIX} A matrix must first be turned into such a list."
        )
    first, second = places
    headings = [table.header[place] for place in places] if table.header else ["", ""]
    one, other = map(role_mentioned, headings)
    hinted = any(word in ROLES for heading in headings for word in words(heading))
    if (one and other and one.side == other.side) or (hinted and not (one or other)):
        raise table.fault(f"the headings {listed(headings)} leave the direction in doubt. {FIX}")
    numeric = [all_match(table.columns[place], NUMBER) for place in places]
    if numeric == [False, True] and not other:
        raise table.fault(f"the second column holds numbers, as in a matrix or a table of traits. {FIX}")
    if (one and one.side == "target") or (other and other.side == "source"):
        return EndColumns(second, first, other, one)
    return EndColumns(first, second, one, other)


def _name_columns(table: Table) -> list[int]:
    """The columns left when row numbers and weights are set aside."""
    places = list(range(len(table.columns)))
    if len(places) == 2:
        return places
    if table.header is None:
        named = not any(all_match(column, NUMBER) for column in table.columns[:2])
        # Without a heading nobody can say whether a zero means "not observed".
        positive = all((as_numbers(column) > 0).fill_null(False).all() for column in table.columns[2:])
        return places[:2] if named and positive else places
    if not table.header[0] and all_match(table.columns[0], INTEGER):
        places.pop(0)
    return [place for place in places if not heads_weights(table.header[place])]


def _refuse_square_matrix(table: Table) -> None:
    if table.header and len(table.columns) > 2:
        row_names = table.columns[0].str.to_lowercase()
        if row_names.filter(row_names.is_in([name.lower() for name in table.header[1:]])).n_unique() > 1 and (
            all(all_match(column, NUMBER) for column in table.columns[1:] if column.count())
        ):
            raise table.fault(f"this looks like a matrix, which cannot be read. {FIX}")


def _check_holds_names(table: Table, place: int) -> None:
    column = table.columns[place]
    if all_match(column, NUMBER) and not all_match(column, INTEGER):
        index = (~column.str.contains(f"^{INTEGER}$")).arg_true()[0]
        raise table.fault(f"{quoted(column[index])} is a measurement where a name belongs. {FIX}", index)
    header = table.header or ()
    if header and "species" in words(header[place]) and all_match(column, r"[a-z.]+"):
        genus = ["genus" if word == "species" else word for word in words(header[place])]
        if genus in map(words, header):
            raise table.fault(
                f"{quoted(header[place])} holds only the second half of each name. Join it to the genus."
            )
