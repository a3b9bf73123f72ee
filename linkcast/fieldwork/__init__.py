"""From a ranking to the next field season, and from what the season found to the next ranking."""
