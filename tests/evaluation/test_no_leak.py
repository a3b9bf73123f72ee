"""Nothing about the hidden links may reach predictors, tuning or training."""

from dataclasses import replace

import numpy as np
import pytest

from linkcast.evaluation.folds import cross_validation
from linkcast.evaluation.trial import run_trial
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors.trait_space import TraitSpace
from linkcast.progress import Progress
from linkcast.stacking.static import MissingLinks
from linkcast.stacking.stored import dump_learner
from linkcast.workers import Workers
from linkcast_schemas.options import Options
from tests.networks import grouped_network, random_network


def trained_in(trial):
    """The outcome, with every example and learner that went into it."""
    seen = []

    class Watched(MissingLinks):
        def learn(self, examples, rng, workers):
            learner = super().learn(examples, rng, workers)
            seen.append((examples.values.tobytes(), examples.is_link.tobytes(), dump_learner(learner)))
            return learner

    trial = replace(
        trial, question=Watched(trial.question.network, trial.question.options, trial.question.traits)
    )
    return run_trial(trial, ["full", "structure", "traits"], Workers(), Progress()), seen


@pytest.mark.parametrize(
    ("method", "kind"),
    [("stack", "directed"), ("stack", "undirected"), ("stack", "bipartite"), ("paper", "directed")],
)
def test_changing_which_hidden_pairs_are_links_changes_nothing_trained_or_tuned(method, kind):
    real, options = grouped_network(24, kind), Options(method=method)
    trial = cross_validation(MissingLinks(real, options, TraitSpace(real))).trials[0]
    trial = replace(trial, answer=real.links.without(trial.question.network.links), nodes=None)
    decoys = Candidates(real).sample(len(trial.answer), np.random.default_rng(0))
    other = replace(real, links=Pairs.join(real.links.without(trial.answer), decoys).distinct())
    question = MissingLinks(other, options, TraitSpace(other)).hiding(decoys)

    outcome, trained = trained_in(trial)
    other_outcome, other_trained = trained_in(replace(trial, question=question, answer=decoys))
    assert len(trained) == 3
    assert trained == other_trained
    assert len({o.baselines["best_single_predictor"].score.predictor for o in (outcome, other_outcome)}) == 1
    assert outcome.models["full"].score.roc_auc > other_outcome.models["full"].score.roc_auc + 0.15


def test_each_link_is_hidden_once_in_every_repeat():
    net = random_network(24, 0.5)
    trials = cross_validation(MissingLinks(net, Options(folds=3, repeats=2), TraitSpace(net))).trials
    for repeat in (trials[:3], trials[3:]):
        assert sorted(Pairs.join(*(trial.answer for trial in repeat)).keys) == net.links.keys.tolist()
    assert trials[0].answer.keys.tolist() != trials[3].answer.keys.tolist()
    assert not any(trial.answer.within(trial.question.network.links).any() for trial in trials)
