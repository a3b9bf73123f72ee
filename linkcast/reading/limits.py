"""The most that is read. What can be learnt from is decided elsewhere, in `feasibility`."""

from linkcast_schemas.errors import InputError

MOST_BYTES = 250_000_000
"""Of one file, unpacked."""
MOST_ROWS = 10_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 50_000_000
MOST_SHEET_CELLS = 10_000_000
MOST_NODES = 2_000_000
MOST_GROUPS = 1_000
LONGEST_NAME = 500


def require_within(label: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{label}: it has more than {limit:,} {things}, which is the limit.")
