"""Every figure in docs/benchmarks.md comes from a module here."""
