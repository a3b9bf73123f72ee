"""The test of nodes without links: whole nodes are hidden, and ranked from what else is known of them."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone

from linkcast.arrays import Flags
from linkcast.metrics import RankingMetrics
from linkcast.model import LinkPredictor
from linkcast.network import Network
from linkcast.network.candidates import Candidates
from linkcast.network.traits import has_value
from linkcast.parallel import parallel_map
from linkcast.ranking import BLOCK
from linkcast_schemas.errors import InputError
from linkcast_schemas.evaluation import NewNodeScore
from linkcast_schemas.options import End

Figures = tuple[int, int, float, float, float, float, float]


def is_worth_testing(network: Network) -> bool:
    """Traits alone call for it only where some node has no link, since it doubles the work."""
    if network.is_large or network.labels or network.references:
        return False
    return bool(network.side_inputs or (network.traits and not network.linked.all()))


def new_node_scores(
    model: LinkPredictor, network: Network, folds: int, rng: np.random.Generator
) -> tuple[NewNodeScore, ...]:
    described = [has_value(trait) for trait in network.traits]
    described += [given.places(network.names) >= 0 for given in network.side_inputs]
    nodes = np.flatnonzero(np.any(described, axis=0) & network.linked & network.ranked)
    fold_of = np.full(network.size, -1)
    fold_of[nodes] = rng.permutation(len(nodes)) % folds
    ends: tuple[End | None, ...] = ("source", "target") if network.kind == "bipartite" else (None,)
    results = parallel_map(lambda fold: _test(model, network, fold_of == fold, ends), range(folds))
    scores = []
    for end in ends:
        if tested := [each[end] for each in results if end in each]:
            counts, means = np.sum(tested, axis=0)[:2], np.mean(tested, axis=0)[2:]
            scores.append(NewNodeScore(end, int(counts[0]), int(counts[1]), *means.tolist()))
    return tuple(scores)


def _test(
    model: LinkPredictor, network: Network, new: Flags, ends: tuple[End | None, ...]
) -> dict[End | None, Figures]:
    visible = network.hiding(new[network.records.pairs.source] | new[network.records.pairs.target])
    try:
        fitted: LinkPredictor = clone(model).fit(replace(visible, emptied=int(new.sum())))
    except InputError:
        return {}
    known, table, figures = visible.linked & network.ranked, fitted.features_.table(), {}
    everything = Candidates(visible, nodes=known | new)[:]
    outward, inward = (
        np.bincount(end, minlength=network.size) for end in (visible.links.source, visible.links.target)
    )
    if network.kind == "undirected":
        outward = inward = outward + inward
    for end in ends:
        one_new = new[everything.source] != new[everything.target]
        pairs = everything[one_new & new[getattr(everything, end)] if end else one_new]
        if 0 < (is_link := pairs.within(network.links)).sum() < len(pairs):
            outputs = np.concatenate([fitted.output(table.values(block)) for block in pairs.blocks(BLOCK)])
            degrees = (outward[pairs.source] + inward[pairs.target]) * 1.0
            own, simple = (RankingMetrics(each[is_link], each[~is_link]) for each in (outputs, degrees))
            count = int((new & (pairs.degrees(network.size) > 0)).sum())
            figures[end] = (
                count,
                int(is_link.sum()),
                own.roc_auc(),
                own.pr_auc(),
                own.chance(),
                simple.roc_auc(),
                simple.pr_auc(),
            )
    return figures
