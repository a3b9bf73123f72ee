"""Regressions of the link matrix on itself, each with the pair's own entry left out."""

import numpy as np

from linkcast.arrays import Floats
from linkcast.predictors.algebra import PairValues, entries, ratio
from linkcast.predictors.declaration import STACK, Family
from linkcast.predictors.memo import once
from linkcast.predictors.view import Side, View

family = Family("ridge", source="after Stock et al. 2018", methods=STACK, score_like=True)

KERNEL_PENALTIES = (1, 10)
SELF_PENALTIES = (2, 10, 50)


@family.pair("Kernel ridge", without_traits_only=True)
def kernel_ridge(view: View) -> dict[str, PairValues]:
    """Leave-one-out ridge regression of A on the product of a source kernel and a target kernel. Each
    is C + 0.3 Cb + 0.1, where C is the cosine of partners and Cb that of links in both directions."""
    return {f"penalty {p}": entries(_kernel_ridge(view, p, False)) for p in KERNEL_PENALTIES}


@family.pair("Kernel ridge with traits", uses="both")
def trait_kernel_ridge(view: View) -> dict[str, PairValues]:
    """The same, with 0.5 T(1) + 0.25 T(0.25) added to each kernel."""
    return {f"penalty {p}": entries(_kernel_ridge(view, p, True)) for p in KERNEL_PENALTIES}


@family.side("Kernel ridge less the node's best", without_traits_only=True)
def ridge_gap(view: View, side: Side) -> PairValues:
    """The pair's kernel ridge score less the best among the node's unlinked pairs."""
    return _gap(view, side, False)


@family.side("Kernel ridge with traits less the node's best", uses="both")
def trait_ridge_gap(view: View, side: Side) -> PairValues:
    """The same, with traits."""
    return _gap(view, side, True)


@family.side("Self-representation", source="after Steck 2019")
def self_representation(view: View, side: Side) -> dict[str, PairValues]:
    """B A, where B rebuilds each node's links from the other nodes': P = (AA' + penalty I)^-1, and
    B = -P / diag(P) with a zero diagonal."""
    scores = {}
    for penalty in SELF_PENALTIES:
        precision = np.linalg.inv(side.shared_partners() + penalty * np.eye(len(side.degree), dtype="f4"))
        weights = -precision / precision.diagonal()[:, None]
        np.fill_diagonal(weights, 0)
        scores[f"penalty {penalty}"] = entries(weights @ side.links)
    return scores


@once
def _kernel_spectrum(view: View, side: Side, with_traits: bool) -> tuple[Floats, Floats]:
    kernel = side.similarity() + 0.3 * view.similarity(side) + 0.1
    if with_traits:
        for weight, width in ((0.5, 1.0), (0.25, 0.25)):
            kernel += weight * view.traits.likeness(width, side.nodes.start, side.nodes.stop)
    values, vectors = np.linalg.eigh(kernel)
    return values.clip(min=0), vectors


@once
def _kernel_ridge(view: View, penalty: float, with_traits: bool) -> Floats:
    row_values, rows = _kernel_spectrum(view, view.source, with_traits)
    column_values, columns = _kernel_spectrum(view, view.target, with_traits)
    kept = np.outer(row_values, column_values)
    kept /= kept + penalty
    fitted = rows @ (kept * (rows.T @ view.links @ columns)) @ columns.T
    leverage = rows**2 @ kept @ (columns**2).T
    return ratio(fitted - leverage * view.links, 1 - leverage)


def _gap(view: View, side: Side, with_traits: bool) -> PairValues:
    scores = _kernel_ridge(view, KERNEL_PENALTIES[-1], with_traits)
    scores = scores if side is view.source else scores.T
    unlinked = np.where(side.links == 0, scores, 0)
    if view.kind != "bipartite":
        np.fill_diagonal(unlinked, 0)
    best = unlinked.max(axis=1)
    return lambda own, other: scores[own, other] - best[own]
