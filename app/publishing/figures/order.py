"""The order of the nodes in the matrix."""

import re

import numpy as np

from linkcast.arrays import Floats
from linkcast.network import Network
from linkcast.network.traits import NumericTrait
from linkcast_app.publishing.dossier import Dossier

_SIZE = re.compile(r"(?i)(?<![a-z])(body)?(mass|size|length|weight)(?![a-z])|^m$")
STEPS = 500


def node_order(dossier: Dossier) -> tuple[Floats, str]:
    """A key to sort the nodes by, and what it is in words."""
    network = dossier.network
    if dossier.readback.feeding and network.kind == "directed" and network.links:
        return trophic_levels(network), "trophic level, lowest first"
    for trait in network.traits:
        if isinstance(trait, NumericTrait) and _SIZE.search(trait.name) and len(np.unique(trait.values)) > 3:
            return trait.values, f"{trait.name}, smallest first"
    if not network.links:
        return np.zeros(network.size), "name"
    degree = np.bincount(np.append(network.links.source, network.links.target), minlength=network.size)
    return -degree.astype(float), "number of links, most first"


def trophic_levels(network: Network) -> Floats:
    """One more than the mean level of a node's resources. A loop that nothing feeds comes out on top."""
    links, levels = network.links, np.ones(network.size)
    resources = np.bincount(links.target, minlength=network.size).clip(min=1)
    for _ in range(STEPS):
        levels, before = 1 + np.bincount(links.target, levels[links.source], network.size) / resources, levels
        if np.abs(levels - before).max() < 1e-6:
            break
    return levels
