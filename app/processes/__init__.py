"""The service's child processes: readers, renderers, and its ways to a worker."""
