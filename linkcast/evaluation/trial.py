"""Runs the whole method on a question whose answer is held back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Flags, Floats
from linkcast.evaluation.marking import Marker, Measured
from linkcast.evaluation.metrics import Separation
from linkcast.evaluation.permutation import Losses, permutation_losses
from linkcast.network.pairs import Pairs
from linkcast.predictors import Model
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.fitting import BLOCK, fit
from linkcast.stacking.question import Question
from linkcast.workers import Workers
from linkcast_schemas.readback import Notice

MODEL_LABELS: dict[Model, str] = {
    "full": "Full model",
    "structure": "Structure only",
    "traits": "Traits only",
}


@dataclass(frozen=True, eq=False)
class Trial:
    question: Question
    answer: Pairs
    """The candidates that are links. It is read only after every model is trained."""
    repeat: int
    fold: int
    nodes: Flags | None = None
    """The only nodes whose pairs are tested."""


@dataclass(frozen=True, eq=False)
class Plan:
    trials: Sequence[Trial]
    protocol: str
    warnings: tuple[Notice, ...] = ()
    newcomer_links: int | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    models: Mapping[str, Measured]
    baselines: Mapping[str, Measured]
    losses: Losses
    shortlisted: float | None
    """In a large network, the share of the hidden links that got a score."""


def run_trial(trial: Trial, models: Sequence[Model], workers: Workers, progress: Progress) -> Outcome:
    # A copy, so that what the question remembers is freed when the trial ends.
    # Scores are judged against the hidden links, so they must assume that share to be missing.
    options = trial.question.options
    question = replace(
        trial.question, options=options.model_copy(update={"missing_fraction": 1 / options.folds})
    )
    seeds = (question.options.seed, trial.repeat, trial.fold)
    fitted = fit(question, models, seeds, workers, progress.part(0.85))
    single = fitted.rows("full")[best_single_predictor(fitted.examples.of(set(question.predictors("full"))))]
    baselines, candidates, scored = question.baselines(), question.candidates(), question.scored()
    if trial.nodes is not None:
        candidates = candidates.between(trial.nodes)
        scored = scored.between(trial.nodes) or candidates.sample(1, np.random.default_rng(seeds))

    def score(block: Pairs) -> Floats:
        values = fitted.table.values(block)
        outputs = [fitted.output(model, values) for model in models]
        progress.advance(0.12 * len(block) / len(scored), "scoring pairs")
        return np.array(
            [*outputs, *(baseline.score(block) for baseline in baselines.values()), values[single]]
        )

    scores = np.hstack(workers.map(score, scored.blocks(BLOCK)))
    marker = Marker(question, len(candidates), scored, trial.answer, trial.repeat, trial.fold)
    labels = [MODEL_LABELS[model] for model in models] + [baseline.label for baseline in baselines.values()]
    measured = [marker.measure(label, row) for label, row in zip(labels, scores, strict=False)]
    for row, model in enumerate(models if question.meaning != "vote" else ()):
        measured[row] = marker.with_reliability(
            measured[row], question.score(fitted.learners[model], scores[row])
        )
    best = marker.measure("Best single predictor", scores[-1], fitted.table.columns[single].name)
    losses = permutation_losses(fitted, scored, scores[0], marker.is_link, np.random.default_rng((*seeds, 1)))
    progress.advance(0.03, "measuring importances")
    return Outcome(
        models=dict(zip(models, measured, strict=False)),
        baselines=dict(zip(baselines, measured[len(models) :], strict=True))
        | {"best_single_predictor": best},
        losses=losses,
        shortlisted=float(marker.is_link.sum() / len(trial.answer)) if question.network.is_large else None,
    )


def best_single_predictor(examples: Examples) -> int:
    """Chosen on the training examples, so that the baseline has no more hindsight than the models."""
    links, others = examples.values[:, examples.is_link], examples.values[:, ~examples.is_link]
    offsets = examples.offset[~examples.is_link]
    weights = np.exp(offsets) if np.ptp(offsets) > 0.5 else None
    return int(
        np.argmax([Separation(*column, weights).pr_auc() for column in zip(links, others, strict=True)])
    )
