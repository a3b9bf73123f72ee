"""Which predictors made the ranking."""

from collections.abc import Sequence

import numpy as np

from linkcast.evaluation.permutation import Losses
from linkcast.evaluation.report import FamilyImportance, Importances, PredictorImportance
from linkcast.stacking.fitting import Fit

MEASURES = {
    "stack": "The mean of two shares: of the boosted trees' gain, and of the logistic regression's "
    "standardised coefficients.",
    "paper": "Gini importance in the random forest.",
}


def importances(fitted: Fit, losses: Sequence[Losses]) -> Importances:
    learner = fitted.learners["full"]
    items = [
        PredictorImportance(
            predictor=column.name,
            label=column.label,
            family=column.predictor.family,
            importance=float(importance),
            permutation=_mean([fold.predictors.get(column.name) for fold in losses]),
        )
        for column, importance in zip(fitted.columns("full"), learner.importance, strict=True)
    ]
    families = [
        FamilyImportance(
            family=family,
            importance=sum(item.importance for item in items if item.family == family),
            permutation=_mean([fold.families.get(family) for fold in losses]),
        )
        for family in dict.fromkeys(item.family for item in items)
    ]
    return Importances(
        measure=MEASURES[learner.method],
        items=tuple(sorted(items, key=lambda item: -item.importance)),
        families=tuple(sorted(families, key=lambda family: -family.importance)),
    )


def _mean(losses: Sequence[float | None]) -> float | None:
    measured = [loss for loss in losses if loss is not None]
    return float(np.mean(measured)) if measured else None
