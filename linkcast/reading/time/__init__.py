"""From a column of times to layers."""
