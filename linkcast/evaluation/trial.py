"""Runs the whole method on a question whose answer is held back, and measures the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Floats
from linkcast.evaluation.metrics import Separation
from linkcast.evaluation.permutation import Losses, permutation_losses
from linkcast.evaluation.report import FoldScore
from linkcast.pairs import Pairs
from linkcast.predictors import Model
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.fitting import BLOCK, fit
from linkcast.stacking.question import Question
from linkcast.workers import Workers

TOP_COUNTS = (10, 50, 100)


@dataclass(frozen=True, eq=False)
class Trial:
    question: Question
    answer: Pairs
    """The candidates that are links. It is read only after every model is trained."""
    repeat: int
    fold: int


@dataclass(frozen=True, eq=False)
class Measured:
    label: str
    score: FoldScore
    roc_curve: Floats
    pr_curve: Floats


@dataclass(frozen=True, eq=False)
class Outcome:
    models: Mapping[str, Measured]
    baselines: Mapping[str, Measured]
    losses: Losses


MODEL_LABELS: dict[Model, str] = {
    "full": "Full model",
    "structure": "Structure only",
    "traits": "Traits only",
}


def run_trial(
    trial: Trial, models: Sequence[Model], seed: int, workers: Workers, progress: Progress
) -> Outcome:
    question, seeds = trial.question, (seed, trial.repeat, trial.fold)
    fitted = fit(question, models, seeds, workers, progress.part(0.85))
    single = best_single_predictor(fitted.examples.of(set(question.predictors("full"))))
    single_row = fitted.rows("full")[single]
    baselines, candidates = question.baselines(), question.candidates()

    blocks, flags = [], []
    for block in candidates.blocks(BLOCK):
        values = fitted.table.values(block)
        outputs = [fitted.output(model, values) for model in models]
        blocks.append(
            [*outputs, *(baseline.score(block) for baseline in baselines.values()), values[single_row]]
        )
        flags.append(block.within(trial.answer))
        progress.advance(0.12 * len(block) / len(candidates), "scoring pairs")
    scores, is_link = np.hstack(blocks), np.concatenate(flags)

    labels = [MODEL_LABELS[model] for model in models] + [baseline.label for baseline in baselines.values()]
    labels.append("Best single predictor")
    measured = [
        _measure(label, Separation.of(row, is_link), trial, len(candidates))
        for label, row in zip(labels, scores, strict=True)
    ]
    chosen = replace(measured[-1].score, predictor=fitted.table.columns[single_row].name)
    measured[-1] = replace(measured[-1], score=chosen)
    losses = permutation_losses(fitted, candidates, scores[0], is_link, np.random.default_rng((*seeds, 1)))
    progress.advance(0.03, "measuring importances")
    return Outcome(
        models=dict(zip(models, measured[: len(models)], strict=True)),
        baselines=dict(zip([*baselines, "best_single_predictor"], measured[len(models) :], strict=True)),
        losses=losses,
    )


def best_single_predictor(examples: Examples) -> int:
    """Chosen on the training examples, so that the baseline has no more hindsight than the models."""
    links, others = examples.values[:, examples.is_link], examples.values[:, ~examples.is_link]
    return int(np.argmax([Separation(*column).pr_auc() for column in zip(links, others, strict=True)]))


def _measure(label: str, separation: Separation, trial: Trial, candidates: int) -> Measured:
    score = FoldScore(
        repeat=trial.repeat,
        fold=trial.fold,
        hidden_links=len(trial.answer),
        candidates=candidates,
        roc_auc=separation.roc_auc(),
        pr_auc=separation.pr_auc(),
        pr_auc_chance=separation.chance(),
        precision_at={
            str(count): separation.precision_at(count) for count in TOP_COUNTS if count <= candidates
        },
    )
    return Measured(label, score, separation.roc_curve(), separation.pr_curve())
