"""Calendar periods, numbered so that one follows another."""

from datetime import datetime

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.reading.time.dates import DAY
from linkcast_schemas.options import Period

# For each: NumPy's unit, how many of them, and by how many of them the first began before 1970.
# Weeks begin on Monday. Seasons begin in December, March, June and September, in either hemisphere.
_SPANS: dict[Period, tuple[str, int, int]] = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "season": ("M", 3, 1),
    "year": ("Y", 1, 0),
}


def period_numbers(seconds: Floats, period: Period) -> Indices:
    unit, length, lead = _SPANS[period]
    moments = np.floor(seconds).astype(np.int64).astype("datetime64[s]")
    return (moments.astype(f"datetime64[{unit}]").astype(np.int64) + lead) // length


def period_starts(numbers: Indices, period: Period) -> Indices:
    """In seconds."""
    unit, length, lead = _SPANS[period]
    return (numbers * length - lead).astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(np.int64)


def period_label(number: int, period: Period) -> str:
    start, following = map(int, period_starts(np.array([number, number + 1]), period))
    first = _moment(start)
    match period:
        case "week":
            return f"{first:%G-W%V}"
        case "quarter":
            return f"{first.year}-Q{first.month // 3 + 1}"
        case "season":
            return f"{first:%Y-%m} to {_moment(following - DAY):%Y-%m}"
    forms = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
    return first.strftime(forms[period])


def moment_label(seconds: float) -> str:
    return f"{_moment(int(seconds)):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")


def _moment(seconds: int) -> datetime:
    moment: datetime = np.datetime64(seconds, "s").item()
    return moment
