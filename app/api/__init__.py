"""The HTTP interface: one module of routes per resource."""
