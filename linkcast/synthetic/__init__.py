"""Generated networks, for examples and for tests with a known answer."""
