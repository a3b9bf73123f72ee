"""A finished job as documents: the report, the bundle and GraphML."""
