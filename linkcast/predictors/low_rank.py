"""The link matrix rebuilt from its strongest patterns."""

from math import ceil, sqrt

import numpy as np

from linkcast.arrays import Floats
from linkcast.predictors.algebra import PairValues, entries, ratio
from linkcast.predictors.declaration import ONE_MODE, PAPER, STACK, VAN_KLEUNEN, Family
from linkcast.predictors.memo import once
from linkcast.predictors.view import View

family = Family("low rank", source=VAN_KLEUNEN, methods=PAPER)

TIE = 1e-8
DECIMALS = 9


@family.pair("Low-rank entry")
def low_rank(view: View) -> dict[str, PairValues]:
    """L[i, j], where L is A cut to its ceil(sqrt n) + 1 largest singular values (approx), or A (full)."""
    return {name: entries(matrix) for name, matrix in _rebuilt(view).items()}


@family.pair("Low-rank dot product", kinds=ONE_MODE)
def low_rank_dot(view: View) -> dict[str, PairValues]:
    """(LL)[i, j]."""
    return {name: entries((matrix @ matrix).round(DECIMALS)) for name, matrix in _rebuilt(view).items()}


@family.pair("Low-rank neighbour mean", kinds=ONE_MODE)
def low_rank_mean(view: View) -> dict[str, PairValues]:
    """The mean of L[i, k] over j's out-neighbours k. Without direction, the mean of both ways."""
    means = {name: ratio(low @ view.links.T, view.source.degree) for name, low in _rebuilt(view).items()}
    return {name: entries(m if view.kind == "directed" else (m + m.T) / 2) for name, m in means.items()}


@family.pair("Truncated SVD", methods=STACK, source="linkcast")
def truncated_svd(view: View) -> dict[str, PairValues]:
    """A cut to its r largest singular values."""
    return {f"rank {rank}": entries(_truncated(view, rank)) for rank in (1, 2, 4, 8)}


@family.pair("Soft-thresholded SVD", methods=STACK, source="after Mazumder et al. 2010", score_like=True)
def soft_svd(view: View) -> dict[str, PairValues]:
    """A with t taken off each singular value, down to 0."""
    values = _spectrum(view)[0]
    return {f"t={t}": entries(_filtered(view, ratio((values - t).clip(min=0), values))) for t in (1, 2)}


@once
def _spectrum(view: View) -> tuple[Floats, Floats, Floats]:
    """Singular values, largest first, with U and U'A."""
    squares, left = np.linalg.eigh(view.source.shared_partners().astype(float))
    left = np.ascontiguousarray(left[:, ::-1])
    return np.sqrt(squares[::-1].clip(min=0)), left, left.T @ view.links


def _filtered(view: View, kept: Floats) -> Floats:
    _, left, right = _spectrum(view)
    used = np.count_nonzero(kept)
    # Rounding makes true zeros equal, so that no learner can read the order of the nodes in the noise.
    rebuilt: Floats = ((left[:, :used] * kept[:used]) @ right[:used]).round(DECIMALS)
    return rebuilt


def _truncated(view: View, rank: int) -> Floats:
    # Tied singular values share the last places, since any choice among them depends on node order.
    squares = _spectrum(view)[0] ** 2
    rank = min(rank, len(squares))
    tied = np.abs(squares - squares[rank - 1]) < TIE
    above = (squares > squares[rank - 1]) & ~tied
    return _filtered(view, above + tied * (rank - above.sum()) / tied.sum())


@once
def _rebuilt(view: View) -> dict[str, Floats]:
    return {"full": view.links, "approx": _truncated(view, ceil(sqrt(view.size)) + 1)}
