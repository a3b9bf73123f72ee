"""Gathers the folds into one report."""

from collections.abc import Sequence

import numpy as np

from linkcast.evaluation.scoring import Measured, Outcome
from linkcast.metrics import (
    FALSE_POSITIVE_RATES,
    RECALLS,
    calibration_error,
    margin_of_error,
    mean_of_known,
    reliability_curve,
)
from linkcast_schemas.evaluation import Curve, Evaluation, FoldScore, ModelScore, SubsetScore
from linkcast_schemas.readback import Notice

FEW_LINKS = 100
CLEAR_LEAD = 0.05


def summarise(
    outcomes: Sequence[Outcome], by_chance: Sequence[Outcome], protocol: str, tested_links: int
) -> Evaluation:
    """`by_chance` are the same tests on links without signal, where the holdout calls for them."""

    def gathered(tests: Sequence[Outcome], name: str) -> list[Measured]:
        return [each for test in tests if (each := test.models.get(name) or test.baselines.get(name))]

    models, baselines = (
        {
            name: _over_folds(gathered(outcomes, name), [m.score for m in gathered(by_chance, name)])
            for name in names
        }
        for names in (outcomes[0].models, outcomes[0].baselines)
    )
    if shortlisted := [outcome.shortlisted for outcome in outcomes if outcome.shortlisted is not None]:
        protocol += (
            " The network is large, so only a shortlist of pairs was scored, which held "
            f"{np.mean(shortlisted):.0%} of the hidden links. All other candidates tied for last place."
        )
    if by_chance:
        protocol += " Chance is what the same test scored with the links placed at random."
    unsure = _roc_margin([each.score for each in gathered(by_chance, "full")]) if by_chance else 0
    warnings = tuple(_warnings(models["full"], baselines, tested_links, unsure))
    return Evaluation(protocol, models, baselines, warnings, tested_links=tested_links)


def _over_folds(measured: Sequence[Measured], by_chance: Sequence[FoldScore]) -> ModelScore:
    folds = tuple(fold.score for fold in measured)
    roc, pr = [fold.roc_auc for fold in folds], [fold.pr_auc for fold in folds]
    distinct = len({fold.fold for fold in folds})
    counts = [count for count in folds[0].precision_at if all(count in fold.precision_at for fold in folds)]
    tallies = [fold.tally for fold in measured if fold.tally is not None]
    reliability = reliability_curve(np.sum(tallies, axis=0)) if tallies else ()
    return ModelScore(
        label=measured[0].label,
        roc_auc=float(np.mean(roc)),
        roc_auc_sd=_spread(roc),
        roc_auc_interval=_interval(roc, distinct),
        roc_auc_chance=max(0.5, mean_of_known([fold.roc_auc for fold in by_chance]) or 0),
        pr_auc=float(np.mean(pr)),
        pr_auc_sd=_spread(pr),
        pr_auc_interval=_interval(pr, distinct),
        pr_auc_chance=max(
            float(np.mean([fold.pr_auc_chance for fold in folds])),
            mean_of_known([fold.pr_auc for fold in by_chance]) or 0,
        ),
        precision_at={
            count: float(np.mean([fold.precision_at[count] for fold in folds])) for count in counts
        },
        roc_curve=Curve(
            tuple(FALSE_POSITIVE_RATES.tolist()),
            tuple(np.mean([m.roc_curve for m in measured], axis=0).tolist()),
        ),
        pr_curve=Curve(
            tuple(RECALLS.tolist()), tuple(np.mean([m.pr_curve for m in measured], axis=0).tolist())
        ),
        folds=folds,
        balanced_roc_auc=mean_of_known([fold.balanced_roc_auc for fold in folds]),
        recurring_links=_subset([fold.recurring_links for fold in folds]),
        new_links=_subset([fold.new_links for fold in folds]),
        reliability=reliability,
        calibration_error=calibration_error(reliability),
        promised_at={n: float(np.mean([m.promised_at[n] for m in measured])) for n in counts if tallies},
    )


def _subset(folds: Sequence[SubsetScore | None]) -> SubsetScore | None:
    if not (scores := [fold for fold in folds if fold]):
        return None
    return SubsetScore(
        links=round(np.mean([score.links for score in scores])),
        candidates=round(np.mean([score.candidates for score in scores])),
        roc_auc=mean_of_known([score.roc_auc for score in scores]),
        pr_auc=mean_of_known([score.pr_auc for score in scores]),
        pr_auc_chance=mean_of_known([score.pr_auc_chance for score in scores]),
    )


def _spread(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def _interval(values: Sequence[float], folds: int) -> tuple[float, float] | None:
    mean, margin = float(np.mean(values)), margin_of_error(values, folds)
    return None if margin is None else (max(0.0, mean - margin), min(1.0, mean + margin))


def _roc_margin(folds: Sequence[FoldScore]) -> float:
    if (
        margin := margin_of_error([fold.roc_auc for fold in folds], len({fold.fold for fold in folds}))
    ) is not None:
        return margin
    # One test has no spread. This is how far a random ranking strays, by the Mann-Whitney variance.
    links, candidates = folds[0].hidden_links, folds[0].candidates
    return float(1.96 * np.sqrt((candidates + 1) / (12 * links * (candidates - links))))


def _warnings(
    full: ModelScore, baselines: dict[str, ModelScore], tested: int, chance_margin: float
) -> list[Notice]:
    warnings = []
    if tested < FEW_LINKS:
        message = f"Only {tested} links could be tested, so the AUCs are rough."
        if full.roc_auc_interval and full.pr_auc_interval:
            message += " ROC-AUC could be {:.2f} to {:.2f}, and PR-AUC {:.2f} to {:.2f}.".format(
                *full.roc_auc_interval, *full.pr_auc_interval
            )
        warnings.append(Notice("few_links", message))
    if full.roc_auc - np.hypot(_roc_margin(full.folds), chance_margin) <= full.roc_auc_chance + CLEAR_LEAD:
        message = "The ranking was not clearly better than chance on the tested links. Do not rely on it."
        warnings.append(Notice("near_chance", message))
    best = max(baselines.values(), key=lambda baseline: baseline.pr_auc)
    if best.pr_auc > full.pr_auc + max(0.02, full.pr_auc_sd or 0):
        message = (
            f"A baseline, {best.label!r}, had a higher PR-AUC: {best.pr_auc:.2f} against {full.pr_auc:.2f}."
        )
        warnings.append(Notice("baseline_ahead", message))
    return warnings
