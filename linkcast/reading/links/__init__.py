"""The second step: from a described table to pairs of names, with no further guess at its shape."""
