"""How much memory a job takes. `python -m benchmarks.scaling` holds these figures against real peaks."""

from linkcast.network import Network
from linkcast_schemas.options import Options

IDLE_MB = 500
NEURAL_MB = 500
BYTES_PER_RANKED_PAIR = 200
BYTES_PER_CELL = 300
BYTES_PER_CELL_WITH_LAYERS = 450
BYTES_PER_CELL_OF_A_KEPT_LAYER = 80
SHORTLIST_MB = 1_100
BYTES_PER_LINK = 400


def memory_needed_mb(network: Network, options: Options, threads: int) -> int:
    """A generous estimate of a job's resident memory."""
    if network.is_large:
        per_thread = SHORTLIST_MB * 2**20 + BYTES_PER_LINK * len(network.links)
    else:
        per_cell = BYTES_PER_CELL_WITH_LAYERS if network.layers else BYTES_PER_CELL
        if network.layers and (options.method == "paper" or options.ensemble):
            per_cell += BYTES_PER_CELL_OF_A_KEPT_LAYER * min(len(network.layers), options.search + 1)
        per_thread = per_cell * max(each.size for each in (network, *network.references)) ** 2
    ranking = BYTES_PER_RANKED_PAIR * min(options.top, network.pair_count)
    return IDLE_MB + NEURAL_MB * ("e_lstm_d" in options.ensemble) + (threads * per_thread + ranking) // 2**20
