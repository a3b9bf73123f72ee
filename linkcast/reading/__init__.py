"""Files, dataframes and graphs in; a network and its read-back out."""
