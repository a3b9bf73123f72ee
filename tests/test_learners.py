import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from linkcast.examples import Examples, draw
from linkcast.holdouts import Split
from linkcast.learners import blend
from linkcast.learners.boosting import as_arrays
from linkcast.learners.calibration import Calibration
from linkcast.learners.classifier import Classifier
from linkcast.learners.gini import Grower
from linkcast.learners.logistic import fit_logistic
from linkcast.learners.trees import Trees
from tests.networks import predictor_table, random_network

rng = np.random.default_rng(0)
TABLE = rng.normal(size=(1300, 6)).astype(np.float32)
IS_LINK = TABLE[:, 0] + TABLE[:, 1] ** 2 + rng.normal(size=1300) > 2


def test_our_trees_give_what_lightgbm_gives():
    booster = lightgbm.train({"objective": "binary", "verbosity": -1}, lightgbm.Dataset(TABLE, IS_LINK), 20)
    trees = Trees.join([as_arrays(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]])
    np.testing.assert_allclose(trees.total(TABLE.T), booster.predict(TABLE, raw_score=True), atol=1e-12)


@pytest.mark.parametrize("depth", [2, 4])
def test_a_deep_tree_cut_to_a_depth_is_the_one_that_scikit_learn_grows_to_it(depth):
    table, copies = TABLE.round(1), np.arange(len(TABLE)) % 3 + 1
    theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(table, IS_LINK, copies)
    ours = Grower(table.T, IS_LINK).grow(copies, 9, 6, np.random.default_rng(0)).cut(depth)
    np.testing.assert_allclose(Trees.join([ours]).total(table.T), theirs.predict_proba(table)[:, 1])
    gini = np.bincount(ours.column.clip(min=0), ours.decrease, 6)
    np.testing.assert_allclose(gini / gini.sum(), theirs.feature_importances_)


def test_the_logistic_regression_is_scikit_learns():
    table, weight = TABLE.astype(float), np.linspace(0.5, 1.5, len(TABLE))
    scaled = (table - table.mean(axis=0)) / table.std(axis=0)
    theirs = LogisticRegression(C=1 / 30, tol=1e-10).fit(scaled, IS_LINK, weight)
    examples = Examples((), table.T, IS_LINK, np.zeros(len(TABLE)), weight, np.arange(len(TABLE)))
    line = fit_logistic(table.T, examples, np.zeros(6), np.full(6, 30.0))
    logits = table @ line.slopes + line.intercept
    np.testing.assert_allclose(logits, theirs.decision_function(scaled), atol=2e-2)


def test_offsets_undo_the_sampling():
    net = random_network(60, 0.1)
    split = Split.of(net, net.records_of(net.links[::2]))
    near = split.candidates.sample(300, rng)
    table = predictor_table(split.visible, "common_neighbours")
    drawn = draw(split, table, [near[:30], near[30:]], (100, 400), rng)
    assert (drawn.is_link.sum(), len(drawn)) == (100, 500)
    odds = drawn.is_link.sum() / np.exp(drawn.offset[~drawn.is_link]).sum()
    assert odds == pytest.approx(len(net.links) / (60 * 59 - len(net.links)))


@pytest.mark.parametrize("missing_fraction", [0.05, 0.2, 0.9])
def test_a_small_chance_is_the_odds_times_the_odds_of_being_missed(missing_fraction):
    chances = Calibration().missing_link_chance(np.linspace(np.log(1e-4), 8, 500), missing_fraction)
    assert chances[0] == pytest.approx(1e-4 * missing_fraction / (1 - missing_fraction), rel=1e-2)
    assert (np.diff([0, *chances, 1]) > 0).all()


def test_scores_level_off_where_the_evidence_does():
    # The learner's odds go on rising to 20, but no pair has real odds above 1.
    outputs, nothing = np.linspace(-6, 3, 20_000), np.zeros(20_000)
    odds = np.minimum(np.exp(outputs), 1)
    is_link = np.random.default_rng(0).random(20_000) < odds / (1 + odds)
    calibration = Calibration.fit(outputs, Examples((), nothing, is_link, nothing, nothing + 1, nothing))
    assert calibration.missing_link_chance(np.array([-3, 3]), 0.2) == pytest.approx(
        [np.exp(-3) / 4, 1 / 4], rel=0.15
    )


@pytest.mark.parametrize("learner", [blend.MISSING_LINKS, Classifier(DecisionTreeClassifier())], ids=type)
def test_calibration_gets_outputs_that_have_not_seen_their_pair(learner, monkeypatch):
    # Only the blend's trees are cross-fitted, so its regression is held at its start.
    monkeypatch.setattr(blend, "PENALTY_BESIDE_A_CHANCE", 1e9)
    # The labels are noise, so only a fit that has seen a pair can tell its label.
    noise = np.random.default_rng(1)
    columns = predictor_table(random_network(12, 0.3)).columns
    values, is_link = noise.random((len(columns), 1500)).astype(np.float32), noise.random(1500) < 0.3
    examples = Examples(columns, values, is_link, np.zeros(1500), np.ones(1500), np.arange(1500))
    fitted = learner.fit(examples, noise)
    assert roc_auc_score(is_link, fitted.output(values)) > 0.58
    assert roc_auc_score(is_link, fitted.unseen()) < 0.54
