"""How good a ranking is, and what made it."""
