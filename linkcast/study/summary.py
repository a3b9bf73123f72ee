"""A study of many networks."""

from collections import defaultdict
from collections.abc import Sequence

from linkcast.study.comparisons import mean_scores, paired_tests
from linkcast.study.regressions import regressions
from linkcast.study.report import MeanImportance, Observation, Study

NOT_INDEPENDENT = (
    "The tests take the networks as independent. Networks that share a site, species or method are not, "
    "and make the p values too small."
)
ENOUGH_FOR_Z_TESTS = 30


def study(networks: Sequence[Observation]) -> Study:
    notes: list[str] = []
    if networks and not any(network.aucs for network in networks):
        notes.append("No network was evaluated, so there are no AUCs to study. Use folds=2 or more.")
    tests, fits = paired_tests(networks, notes), regressions(networks, notes)
    if fits and min(fit.networks for fit in fits) < ENOUGH_FOR_Z_TESTS:
        notes.append(
            f"With fewer than {ENOUGH_FOR_Z_TESTS} networks, a regression's p value and interval are too "
            "small, since they rest on a large-sample approximation."
        )
    return Study(
        networks=len(networks),
        scores=tuple(mean_scores(networks)),
        importances=_means([network.importances for network in networks]),
        families=_means([network.families for network in networks]),
        paired_tests=tuple(tests),
        regressions=tuple(fits),
        notes=(*notes, NOT_INDEPENDENT) if tests or fits else tuple(notes),
    )


def _means(importances: list[dict[str, float]]) -> tuple[MeanImportance, ...]:
    values = defaultdict(list)
    for network in importances:
        for name, value in network.items():
            values[name].append(value)
    means = (MeanImportance(name, len(each), sum(each) / len(importances)) for name, each in values.items())
    return tuple(sorted(means, key=lambda each: (-each.mean, each.name)))
