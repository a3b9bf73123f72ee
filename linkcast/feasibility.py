"""Refuses, before any work is done, a network that a method cannot learn from."""

from math import ceil

from linkcast.errors import InputError
from linkcast.network import Network
from linkcast.options import Options

MIN_LINKS = 10
MIN_LINKS_IN_TRAINING = 8
MIN_CANDIDATES = 10
MAX_NODES = 3_000

IDLE_MB = 450
BYTES_PER_CELL = 400
BYTES_PER_RANKED_PAIR = 150


def require_learnable(network: Network, options: Options) -> None:
    links = len(network.links)
    if links < MIN_LINKS:
        raise InputError(f"The network has {links} links; learning from it takes at least {MIN_LINKS}.")
    if network.candidate_count < MIN_CANDIDATES:
        raise InputError(
            f"Only {network.candidate_count} pairs of nodes are neither links nor known absences; "
            f"learning what tells links from other pairs takes at least {MIN_CANDIDATES}."
        )
    if options.folds > links:
        raise InputError(f"folds={options.folds} is more than the {links} links. Use fewer folds.")
    if options.folds and (left := links - ceil(links / options.folds)) < MIN_LINKS_IN_TRAINING:
        raise InputError(
            f"With folds={options.folds}, only {left} of the {links} links are left to learn from in a "
            f"fold, and the minimum is {MIN_LINKS_IN_TRAINING}. Use more folds, or folds=0."
        )
    if network.size > MAX_NODES:
        raise InputError(f"The network has {network.size:,} nodes; the limit is {MAX_NODES:,}.")


def memory_needed_mb(network: Network, options: Options, threads: int) -> int:
    """A generous estimate of a job's resident memory."""
    per_thread = BYTES_PER_CELL * len(network.sources) * len(network.targets)
    ranking = BYTES_PER_RANKED_PAIR * min(options.top, network.pair_count)
    return IDLE_MB + (threads * per_thread + ranking) // 2**20
