"""The whole method: from a network to its ranking, report and importances."""

from dataclasses import replace
from functools import partial

import polars as pl

from linkcast.contributions import Contributions
from linkcast.evaluation.folds import cross_validation
from linkcast.evaluation.importances import importances
from linkcast.evaluation.summary import summarise
from linkcast.evaluation.trial import Outcome, Plan, run_trial
from linkcast.feasibility import MIN_LINKS, is_species_list, require_learnable
from linkcast.network import Network
from linkcast.predictors import Model
from linkcast.predictors.trait_space import TraitSpace
from linkcast.progress import Progress, ProgressCallback
from linkcast.reading import Inputs, Reading, read
from linkcast.results.result import Result
from linkcast.stacking.fitting import Fit, fit
from linkcast.stacking.question import Question
from linkcast.stacking.ranking import rank
from linkcast.stacking.static import MissingLinks
from linkcast.temporal.backtest import backtest
from linkcast.temporal.sequential import TargetLayer
from linkcast.transfer.holdout import hold_out_references
from linkcast.transfer.lessons import Lessons
from linkcast.transfer.matching import mismatches, without_copies
from linkcast.transfer.questions import FromReferences, WithReferences
from linkcast.workers import start_workers
from linkcast_schemas.options import Options


def analyse(
    reading: Reading, options: Options, progress: ProgressCallback | None = None, threads: int | None = None
) -> Result:
    network = reading.network
    require_learnable(network, options)
    network, notices = without_copies(network)
    question = question_of(network, options)
    models = _models(question)
    plan = _plan(question)
    plan = replace(plan, warnings=(*plan.warnings, *notices, *mismatches(network)))
    share = Progress(progress).part(1 / (1 + len(plan.trials)))

    with start_workers(threads) as workers:

        def answer() -> tuple[Fit, tuple[pl.DataFrame, Contributions]]:
            fitted = fit(question, ["full"], [options.seed], workers, share.part(0.85))
            return fitted, rank(question, fitted, workers, share.part(0.15))

        def evaluate() -> list[Outcome]:
            run = partial(run_trial, models=models, workers=workers, progress=share)
            return workers.map(run, plan.trials)

        answered, outcomes = workers.both(answer, evaluate)
    fitted, (links, reasons) = answered

    return Result(
        network=reading.readback,
        links=links,
        candidates=len(question.candidates()),
        evaluation=summarise(plan, outcomes),
        importances=importances(fitted, [outcome.losses for outcome in outcomes]),
        contributions=reasons,
        observed=network,
        options=options,
    )


def question_of(network: Network, options: Options) -> Question:
    if network.layers:
        return TargetLayer(network, options, TraitSpace(network))
    if not network.references:
        return MissingLinks(network, options, TraitSpace(network))
    if len(network.links) < MIN_LINKS:
        return FromReferences.of(network, options, is_species_list(network))
    return WithReferences(network, options, TraitSpace(network), Lessons(network, options))


def _models(question: Question) -> list[Model]:
    both = question.traits and question.predictors("full") != question.predictors("traits")
    return ["full", "structure", "traits"] if both and question.options.ablation else ["full"]


def _plan(question: Question) -> Plan:
    if not question.options.folds:
        return Plan([], "Not evaluated, because folds=0.")
    if isinstance(question, FromReferences):
        return hold_out_references(question)
    if isinstance(question, MissingLinks):
        return cross_validation(question)
    return backtest(question.network, question.options)


def warm_up() -> None:
    """Compile or load the machine code, so that the first job does not wait for it."""
    options = Options(folds=0, kind="directed")
    ring = [(f"n{k}", f"n{(k + step) % 8}") for k in range(8) for step in (1, 2)]
    analyse(read(Inputs(ring), options), options, threads=1)
