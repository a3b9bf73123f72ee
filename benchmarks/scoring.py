"""Tests a method on given hidden links, with the code that makes a job's own report."""

from collections.abc import Sequence

import numpy as np

from linkcast.analysis import question_of
from linkcast.arrays import Floats
from linkcast.evaluation.metrics import Separation
from linkcast.evaluation.summary import summarise
from linkcast.evaluation.trial import Plan, Trial, run_trial
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.predictors import Model
from linkcast.progress import Progress
from linkcast.workers import start_workers
from linkcast_schemas.evaluation import Evaluation, ModelScore
from linkcast_schemas.options import Options


def evaluate(trials: Sequence[Trial], models: Sequence[Model] = ("full",)) -> Evaluation:
    with start_workers(1) as workers:
        return summarise(
            Plan(trials, ""), [run_trial(trial, models, workers, Progress()) for trial in trials]
        )


def hiding(network: Network, folds: Sequence[Pairs], options: Options) -> list[Trial]:
    return [
        Trial(question_of(network.hiding(hidden), options), hidden, 1, fold)
        for fold, hidden in enumerate(folds, 1)
    ]


def areas(name: str, score: ModelScore) -> dict[str, float]:
    return {f"{name}_roc": score.roc_auc, f"{name}_pr": score.pr_auc}


def all_areas(evaluation: Evaluation) -> dict[str, float]:
    scores = evaluation.models | evaluation.baselines
    return {key: area for name, score in scores.items() for key, area in areas(name, score).items()}


def oracle_roc(trial: Trial, chances: Floats) -> float:
    """`chances` is by node and node."""
    candidates = trial.question.candidates()
    pairs = candidates[np.arange(len(candidates))]
    return Separation.of(chances[pairs.source, pairs.target], pairs.within(trial.answer)).roc_auc()
