"""Which predictors made the ranking."""

from collections.abc import Sequence

from linkcast.evaluation.metrics import mean_of_known
from linkcast.evaluation.permutation import Losses
from linkcast.stacking.fitting import Fit
from linkcast_schemas.evaluation import FamilyImportance, Importances, LagImportance, PredictorImportance

MEASURES = {
    "stack": "A weighted mean of two shares: of the boosted trees' gain, and of the logistic regression's "
    "standardised coefficients.",
    "paper": "Gini importance in the random forest.",
}


def importances(fitted: Fit, losses: Sequence[Losses]) -> Importances:
    learner = fitted.learners["full"]
    columns = fitted.columns("full")
    weighed = list(zip(columns, learner.importance.tolist(), strict=True))
    items = [
        PredictorImportance(
            predictor=title,
            label=column.label,
            family=column.predictor.family,
            importance=sum(weight for other, weight in weighed if other.title == title),
            permutation=mean_of_known([fold.predictors.get(title) for fold in losses]),
            by_lag={other.lag: weight for other, weight in weighed if other.title == title and other.lag},
        )
        for title, column in {column.title: column for column in columns}.items()
    ]
    families = [
        FamilyImportance(
            family=family,
            importance=sum(item.importance for item in items if item.family == family),
            permutation=mean_of_known([fold.families.get(family) for fold in losses]),
        )
        for family in dict.fromkeys(item.family for item in items)
    ]
    lags = [
        LagImportance(
            lag=lag,
            importance=sum(item.by_lag.get(lag, 0) for item in items),
            permutation=mean_of_known([fold.lags.get(lag) for fold in losses]),
        )
        for lag in dict.fromkeys(column.lag for column in columns if column.lag)
    ]
    return Importances(
        measure=MEASURES[learner.method],
        items=tuple(sorted(items, key=lambda item: -item.importance)),
        families=tuple(sorted(families, key=lambda family: -family.importance)),
        lags=tuple(lags),
    )
