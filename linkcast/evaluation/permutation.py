"""The PR-AUC lost on held-out pairs when a predictor, a family or a lag is shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.evaluation.metrics import Separation
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.stacking.fitting import Fit

SAMPLE = 500


@dataclass(frozen=True)
class Losses:
    predictors: Mapping[str, float]
    families: Mapping[str, float]
    lags: Mapping[str, float]


def permutation_losses(
    fitted: Fit, candidates: Candidates | Pairs, output: Floats, is_link: Flags, rng: np.random.Generator
) -> Losses:
    """Measured on a weighted sample: links, the non-links that rank highest, and other non-links."""
    links, others = np.flatnonzero(is_link), np.flatnonzero(~is_link)
    if not len(links) or not len(others):
        return Losses({}, {}, {})
    others = others[np.argsort(-output[others])]
    close = max(SAMPLE, 2 * len(links))
    strata = [stratum for stratum in (links, others[:close], others[close:]) if len(stratum)]
    drawn = [rng.choice(stratum, min(SAMPLE, len(stratum)), replace=False) for stratum in strata]
    weights = np.concatenate([np.full(len(d), len(s) / len(d)) for s, d in zip(strata, drawn, strict=True)])
    sample, cut = np.concatenate(drawn), len(drawn[0])

    learner, rows = fitted.learners["full"], fitted.rows("full")
    values = fitted.table.values(candidates[sample])[rows]
    # Shuffling over all candidates gives each sampled pair the values of a random one.
    donors = fitted.table.values(candidates[rng.integers(len(candidates), size=len(sample))])[rows]
    intact = output[sample]

    def pr_auc(scores: Floats) -> float:
        return Separation(scores[:cut], scores[cut:], weights[cut:] / weights[0]).pr_auc()

    def loss(columns: Indices) -> float:
        before, own = learner.output_involving(values, columns), values[columns]
        values[columns] = donors[columns]
        change = learner.output_involving(values, columns) - before
        values[columns] = own
        return unshuffled - pr_auc(intact + change)

    def losses(groups: list[str | None]) -> dict[str, float]:
        return {
            group: loss(np.flatnonzero(np.array(groups) == group)) for group in dict.fromkeys(groups) if group
        }

    unshuffled, columns = pr_auc(intact), fitted.columns("full")
    return Losses(
        predictors=losses([column.title for column in columns]),
        families=losses([column.predictor.family for column in columns]),
        lags=losses([column.lag for column in columns]),
    )
