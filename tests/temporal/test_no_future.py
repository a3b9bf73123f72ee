"""Nothing in the target layer may reach predictors or training."""

from dataclasses import replace

import numpy as np
import pytest

from linkcast.network.candidates import Candidates
from linkcast.progress import Progress
from linkcast.stacking.fitting import fit
from linkcast.stacking.stored import dump_learner
from linkcast.temporal.backtest import backtest
from linkcast.temporal.series import Series, Window
from linkcast.workers import Workers
from linkcast_schemas.options import Options
from tests.networks import in_layers, random_network

EARLIER = [random_network(24, 0.15, seed=seed, traits=True) for seed in range(4)]
SETTINGS = [{}, {"method": "paper", "flow": 2}, {"ensemble": ("time_series", "e_lstm_d")}]


def ending_with(seed):
    return in_layers([*EARLIER, random_network(24, 0.2, seed=seed)])


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_rewriting_the_target_layer_changes_no_predictor_and_no_model(settings):
    def trained(net):
        (trial,) = backtest(net, Options(**settings)).trials
        fitted = fit(trial.question, ["full"], [0], Workers(), Progress())
        values = fitted.table.values(next(trial.question.candidates().blocks(1000)))
        made = (values.tobytes(), fitted.examples.values.tobytes(), dump_learner(fitted.learners["full"]))
        return made, trial.answer.keys.tolist()

    (one, answer), (other, other_answer) = trained(ending_with(10)), trained(ending_with(11))
    assert answer != other_answer
    assert one == other


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_training_window_sees_neither_its_own_layer_nor_later_ones(settings):
    def values(net):
        question = backtest(ending_with(10), Options(**settings)).trials[0].question
        window = Window(Series(net, question.options, question.traits), 3, None)
        return window.table(question.predictors("full")).values(pairs)

    pairs = Candidates(replace(EARLIER[0], links=EARLIER[0].links[:0])).sample(200, np.random.default_rng(0))
    rewritten = in_layers([*EARLIER[:3], *(random_network(24, 0.3, seed=seed) for seed in (20, 21))])
    np.testing.assert_array_equal(values(ending_with(10)), values(rewritten))
