"""The first step: a plain description of a table, from its fields, its headings and its cells."""
