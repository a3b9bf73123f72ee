import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from linkcast.stacking import blend, forest
from linkcast.stacking.scores import missing_link_chance
from linkcast.stacking.trees import Trees

rng = np.random.default_rng(0)
TABLE = rng.normal(size=(1300, 6)).astype(np.float32)
IS_LINK = TABLE[:, 0] + TABLE[:, 1] ** 2 + rng.normal(size=1300) > 2


def test_our_trees_give_what_lightgbm_gives():
    booster = lightgbm.train({"objective": "binary", "verbosity": -1}, lightgbm.Dataset(TABLE, IS_LINK), 20)
    trees = Trees.join(
        [blend._flatten(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]], 1
    )
    np.testing.assert_allclose(trees.total(TABLE.T), booster.predict(TABLE, raw_score=True), atol=1e-12)


def test_our_trees_give_what_scikit_learn_gives():
    tree = DecisionTreeClassifier(max_depth=9, random_state=0).fit(TABLE[:800], IS_LINK[:800])
    votes = Trees.join([forest._as_arrays(tree)], 1).total(TABLE.T)
    np.testing.assert_array_equal(votes, tree.predict_proba(TABLE)[:, 1])


def test_a_tree_cut_to_a_depth_is_the_tree_grown_to_it():
    deep, shallow = (DecisionTreeClassifier(max_depth=d, random_state=0).fit(TABLE, IS_LINK) for d in (8, 3))
    expected = [tree.predict_proba(TABLE)[:, 1] for tree in (shallow, deep)]
    np.testing.assert_allclose(forest._votes_by_depth(deep, TABLE, (3, 8)), expected)


def test_the_logistic_regression_is_scikit_learns():
    table, weight = TABLE.astype(float), np.linspace(0.5, 1.5, len(TABLE))
    scaled = (table - table.mean(axis=0)) / table.std(axis=0)
    theirs = LogisticRegression(C=1 / blend.PENALTY, tol=1e-10).fit(scaled, IS_LINK, weight)
    slopes, _, intercept = blend._logistic(table.T, IS_LINK, weight)
    np.testing.assert_allclose(table @ slopes + intercept, theirs.decision_function(scaled), atol=5e-3)


def test_a_small_chance_is_the_odds_times_the_odds_of_being_missed():
    assert missing_link_chance(np.log([0.01]), 0.2)[0] == pytest.approx(0.01 * 0.25, rel=1e-3)
    chances = missing_link_chance(np.linspace(-20, 9, 500), 0.2)
    assert (np.diff([0, *chances, 1]) > 0).all()
