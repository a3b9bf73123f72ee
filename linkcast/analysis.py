"""The whole method: from a network to its ranking, report and importances."""

from functools import partial

import polars as pl

from linkcast.evaluation.folds import folds, protocol
from linkcast.evaluation.importances import importances
from linkcast.evaluation.summary import summarise
from linkcast.evaluation.trial import Outcome, run_trial
from linkcast.feasibility import require_learnable
from linkcast.options import Options
from linkcast.predictors import Model
from linkcast.predictors.trait_space import TraitSpace
from linkcast.progress import Progress, ProgressCallback
from linkcast.reading import Inputs, Reading, read
from linkcast.result import Result
from linkcast.stacking.fitting import Fit, fit
from linkcast.stacking.ranking import rank
from linkcast.stacking.static import MissingLinks
from linkcast.stacking.stored import dump_learner
from linkcast.workers import start_workers


def analyse(
    reading: Reading, options: Options, progress: ProgressCallback | None = None, threads: int | None = None
) -> Result:
    network = reading.network
    require_learnable(network, options)
    question = MissingLinks(network, options, TraitSpace(network))
    models: list[Model] = (
        ["full", "structure", "traits"] if question.traits and options.ablation else ["full"]
    )
    trials = folds(question)
    share = Progress(progress).part(1 / (1 + len(trials)))

    with start_workers(threads) as workers:

        def answer() -> tuple[Fit, pl.DataFrame]:
            fitted = fit(question, ["full"], [options.seed], workers, share.part(0.85))
            return fitted, rank(question, fitted, options.top, share.part(0.15))

        def evaluate() -> list[Outcome]:
            run = partial(run_trial, models=models, seed=options.seed, workers=workers, progress=share)
            return workers.map(run, trials)

        answered, outcomes = workers.both(answer, evaluate)
    fitted, links = answered

    return Result(
        network=reading.readback,
        links=links,
        candidates=len(question.candidates()),
        evaluation=summarise(outcomes, protocol(options)),
        importances=importances(fitted, [outcome.losses for outcome in outcomes]),
        learner=dump_learner(fitted.learners["full"]),
    )


def warm_up() -> None:
    """Compile or load the machine code, so that the first job does not wait for it."""
    options = Options(folds=0, kind="directed")
    ring = [(f"n{k}", f"n{(k + step) % 8}") for k in range(8) for step in (1, 2)]
    analyse(read(Inputs(ring), options), options, threads=1)
