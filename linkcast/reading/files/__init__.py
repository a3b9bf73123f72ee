"""From bytes and Python objects to tables and graphs, whose meaning is worked out elsewhere."""
