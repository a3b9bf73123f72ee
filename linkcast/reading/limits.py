"""The most that is read. What can be learnt from is decided elsewhere, in `feasibility`."""

MOST_BYTES = 500_000_000
"""Of one file, unpacked."""
MOST_ROWS = 20_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
MOST_NODES = 2_000_000
MOST_LAYERS = 1_000
LONGEST_NAME = 500
