"""The PR-AUC lost on held-out pairs when a predictor, or a whole family, is shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.candidates import Candidates
from linkcast.evaluation.metrics import Separation
from linkcast.stacking.fitting import Fit

SAMPLE = 500


@dataclass(frozen=True)
class Losses:
    predictors: Mapping[str, float]
    families: Mapping[str, float]


def permutation_losses(
    fitted: Fit, candidates: Candidates, output: Floats, is_link: Flags, rng: np.random.Generator
) -> Losses:
    """Measured on a weighted sample: links, the non-links that rank highest, and other non-links."""
    links, others = np.flatnonzero(is_link), np.flatnonzero(~is_link)
    others = others[np.argsort(-output[others])]
    close = max(SAMPLE, 2 * len(links))
    strata = [stratum for stratum in (links, others[:close], others[close:]) if len(stratum)]
    drawn = [rng.choice(stratum, min(SAMPLE, len(stratum)), replace=False) for stratum in strata]
    weights = np.concatenate([np.full(len(d), len(s) / len(d)) for s, d in zip(strata, drawn, strict=True)])
    sample, cut = np.concatenate(drawn), len(drawn[0])

    learner, rows = fitted.learners["full"], fitted.rows("full")
    values = fitted.table.values(candidates.at(sample))[rows]
    # Shuffling over all candidates gives each sampled pair the values of a random one.
    donors = fitted.table.values(candidates.at(rng.integers(len(candidates), size=len(sample))))[rows]
    intact = output[sample]

    def pr_auc(scores: Floats) -> float:
        return Separation(scores[:cut], scores[cut:], weights[cut:] / weights[0]).pr_auc()

    def loss(columns: Indices) -> float:
        before, own = learner.output_involving(values, columns), values[columns]
        values[columns] = donors[columns]
        change = learner.output_involving(values, columns) - before
        values[columns] = own
        return unshuffled - pr_auc(intact + change)

    unshuffled = pr_auc(intact)
    families = np.array([column.predictor.family for column in fitted.columns("full")])
    return Losses(
        predictors={name: loss(np.array([row])) for row, name in enumerate(learner.columns)},
        families={str(family): loss(np.flatnonzero(families == family)) for family in np.unique(families)},
    )
