"""A network: its nodes, its records, and what follows from them."""

from linkcast.network.network import HUB, MAX_DENSE_NODES, Layer, Network
from linkcast.network.records import Records
from linkcast_schemas.options import Kind

__all__ = ["HUB", "MAX_DENSE_NODES", "Kind", "Layer", "Network", "Records"]
