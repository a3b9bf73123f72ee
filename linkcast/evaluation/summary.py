"""Gathers the folds into one report."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from linkcast.evaluation.marking import Measured
from linkcast.evaluation.metrics import FALSE_POSITIVE_RATES, RECALLS, mean_of_known
from linkcast.evaluation.reliability import calibration_error, curve
from linkcast.evaluation.trial import Outcome, Plan
from linkcast_schemas.evaluation import Curve, Evaluation, ModelScore, SubsetScore
from linkcast_schemas.readback import Notice

FEW_LINKS = 100


def summarise(plan: Plan, outcomes: Sequence[Outcome]) -> Evaluation:
    if not outcomes:
        return Evaluation(plan.protocol, {}, {}, plan.warnings)
    models = {
        name: _over_folds([outcome.models[name] for outcome in outcomes]) for name in outcomes[0].models
    }
    baselines = {name: _over_folds([o.baselines[name] for o in outcomes]) for name in outcomes[0].baselines}
    protocol = plan.protocol
    if shortlisted := [outcome.shortlisted for outcome in outcomes if outcome.shortlisted is not None]:
        protocol += (
            " The network is large, so only a shortlist of pairs was scored, which held "
            f"{np.mean(shortlisted):.0%} of the hidden links. All other candidates tied for last place."
        )
    warnings = (*plan.warnings, *_warnings(models["full"], baselines))
    return Evaluation(protocol, models, baselines, warnings, plan.newcomer_links)


def _over_folds(measured: Sequence[Measured]) -> ModelScore:
    folds = tuple(fold.score for fold in measured)
    roc, pr = [fold.roc_auc for fold in folds], [fold.pr_auc for fold in folds]
    # Repeats hide the same links again, so they do not narrow the interval.
    independent = len({fold.fold for fold in folds})
    counts = [count for count in folds[0].precision_at if all(count in fold.precision_at for fold in folds)]
    tallies = [fold.tally for fold in measured if fold.tally is not None]
    reliability = curve(np.sum(tallies, axis=0)) if tallies else ()
    return ModelScore(
        label=measured[0].label,
        roc_auc=float(np.mean(roc)),
        roc_auc_sd=_spread(roc),
        roc_auc_interval=_interval(roc, independent),
        roc_auc_chance=0.5,
        pr_auc=float(np.mean(pr)),
        pr_auc_sd=_spread(pr),
        pr_auc_interval=_interval(pr, independent),
        pr_auc_chance=float(np.mean([fold.pr_auc_chance for fold in folds])),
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


def _interval(values: Sequence[float], independent: int) -> tuple[float, float] | None:
    if independent < 2:
        return None
    mean = float(np.mean(values))
    margin = float(stdtrit(independent - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(independent))
    return max(0.0, mean - margin), min(1.0, mean + margin)


def _warnings(full: ModelScore, baselines: dict[str, ModelScore]) -> list[Notice]:
    warnings = []
    tested = sum(fold.hidden_links for fold in full.folds if fold.repeat == full.folds[0].repeat)
    if tested < FEW_LINKS:
        message = f"Only {tested} links could be tested, so the AUCs are rough."
        if full.roc_auc_interval and full.pr_auc_interval:
            message += " ROC-AUC could be {:.2f} to {:.2f}, and PR-AUC {:.2f} to {:.2f}.".format(
                *full.roc_auc_interval, *full.pr_auc_interval
            )
        warnings.append(Notice("few_links", message))
    if (full.roc_auc_interval or (full.roc_auc,))[0] <= 0.55:
        message = "The ranking was not clearly better than chance on the tested links. Do not rely on it."
        warnings.append(Notice("near_chance", message))
    best = max(baselines.values(), key=lambda baseline: baseline.pr_auc)
    if best.pr_auc > full.pr_auc + max(0.02, full.pr_auc_sd or 0):
        message = (
            f"A baseline, {best.label!r}, had a higher PR-AUC: {best.pr_auc:.2f} against {full.pr_auc:.2f}."
        )
        warnings.append(Notice("baseline_ahead", message))
    return warnings
