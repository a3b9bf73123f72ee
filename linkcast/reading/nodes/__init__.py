"""Which nodes there are, how they are spelled and numbered, and which row describes each."""
