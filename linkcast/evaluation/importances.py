"""Which predictors made the ranking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.metrics import RankingMetrics, mean_of_known
from linkcast.model import LinkPredictor
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast_schemas.evaluation import FamilyImportance, Importances, LagImportance, PredictorImportance

SAMPLE = 500


@dataclass(frozen=True)
class Losses:
    predictors: Mapping[str, float]
    families: Mapping[str, float]
    lags: Mapping[str, float]


def permutation_losses(
    model: LinkPredictor,
    candidates: Candidates | Pairs,
    output: Floats,
    is_link: Flags,
    rng: np.random.Generator,
) -> Losses:
    """The PR-AUC lost on held-out pairs when a predictor, a family or a lag is shuffled.

    It is measured on a weighted sample: links, the non-links that rank highest, and other non-links.
    """
    links, others = np.flatnonzero(is_link), np.flatnonzero(~is_link)
    if not len(links) or not len(others):
        return Losses({}, {}, {})
    others = others[np.argsort(-output[others])]
    close = max(SAMPLE, 2 * len(links))
    strata = [stratum for stratum in (links, others[:close], others[close:]) if len(stratum)]
    drawn = [rng.choice(stratum, min(SAMPLE, len(stratum)), replace=False) for stratum in strata]
    weights = np.concatenate([np.full(len(d), len(s) / len(d)) for s, d in zip(strata, drawn, strict=True)])
    sample, cut = np.concatenate(drawn), len(drawn[0])

    learner, table = model.learner_, model.features_.table()
    values = table.values(candidates[sample])
    # Shuffling over all candidates gives each sampled pair the values of a random one.
    donors = table.values(candidates[rng.integers(len(candidates), size=len(sample))])
    intact = output[sample]

    def pr_auc(scores: Floats) -> float:
        return RankingMetrics(scores[:cut], scores[cut:], weights[cut:] / weights[0]).pr_auc()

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

    unshuffled, columns = pr_auc(intact), table.columns
    return Losses(
        predictors=losses([column.title for column in columns]),
        families=losses([column.predictor.family for column in columns]),
        lags=losses([column.lag for column in columns]),
    )


def importances(model: LinkPredictor, losses: Sequence[Losses]) -> Importances:
    learner, columns = model.learner_, model.examples_.columns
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
        measure=learner.measure,
        items=tuple(sorted(items, key=lambda item: -item.importance)),
        families=tuple(sorted(families, key=lambda family: -family.importance)),
        lags=tuple(lags),
    )
