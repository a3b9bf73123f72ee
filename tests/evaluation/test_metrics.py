import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from linkcast.evaluation.metrics import FALSE_POSITIVE_RATES, RECALLS, Separation

tied_scores = st.lists(st.integers(0, 6).map(float), min_size=1, max_size=30).map(np.array)


@given(tied_scores, tied_scores, st.booleans())
def test_areas_equal_scikit_learn(links, others, weighted):
    weights = np.arange(len(others)) % 3 + 1.5 if weighted else None
    ours = Separation(links, others, weights)
    labels, scores = [1] * len(links) + [0] * len(others), [*links, *others]
    every_weight = [1] * len(links) + list(weights) if weighted else None
    assert ours.roc_auc() == pytest.approx(roc_auc_score(labels, scores, sample_weight=every_weight))
    assert ours.pr_auc() == pytest.approx(average_precision_score(labels, scores, sample_weight=every_weight))


def test_tied_pairs_share_the_last_places_at_the_top():
    separation = Separation(np.array([9.0, 5, 1]), np.array([7.0, 5, 5, 5, 0]))
    assert [separation.precision_at(k) for k in (1, 2, 4, 8)] == pytest.approx([1, 1 / 2, 1.5 / 4, 3 / 8])
    assert separation.chance() == 3 / 8


def test_curves():
    separation = Separation(np.array([9.0, 5]), np.array([7.0, 6, 1, 0]))
    roc = dict(zip(FALSE_POSITIVE_RATES, separation.roc_curve(), strict=True))
    assert [roc[rate] for rate in (0, 0.25, 0.49, 0.51, 1)] == [0.5, 0.5, 0.5, 1, 1]
    precision = dict(zip(RECALLS, separation.pr_curve(), strict=True))
    assert [precision[recall] for recall in (0.01, 0.5, 0.51, 1)] == [1, 1, 0.5, 0.5]


def test_a_constant_score_is_at_chance():
    separation = Separation(np.ones(2), np.ones(8))
    assert (separation.roc_auc(), separation.pr_auc(), separation.precision_at(5)) == (0.5, 0.2, 0.2)
    np.testing.assert_allclose(separation.roc_curve(), FALSE_POSITIVE_RATES)
