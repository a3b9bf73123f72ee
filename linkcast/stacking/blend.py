"""The default learner: a logistic regression and boosted trees, both too stiff to memorise nodes."""

from typing import Any

import lightgbm
import numpy as np
from scipy.special import expit

from linkcast.arrays import Flags, Floats
from linkcast.predictors.algebra import ratio
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner, signed_root
from linkcast.stacking.trees import LEAF, Tree, Trees

PENALTY = 100.0
ROUNDS = 150
BOOSTING = {
    "objective": "binary",
    "num_leaves": 6,
    "learning_rate": 0.05,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def fit_blend(examples: Examples, rng: np.random.Generator) -> Learner:
    is_link = examples.is_link
    score_like = np.array([column.predictor.score_like for column in examples.columns])
    # Within each class the weights average 1, and the intercept restores the odds among all pairs.
    link_weight, other_weight = examples.weight[is_link].mean(), examples.weight[~is_link].mean()
    weight = examples.weight / np.where(is_link, link_weight, other_weight)

    linear_share = 0.5 if score_like.any() else 0.0
    trees, gain = _boost(examples, weight, score_like, rng)
    slopes, effect = np.zeros((2, len(score_like)))
    roots = signed_root(examples.values[score_like]).astype(float)
    slopes[score_like], effect[score_like], intercept = _logistic(roots, is_link, weight)
    importance = linear_share * ratio(effect, effect.sum()) + (1 - linear_share) * ratio(gain, gain.sum())
    return Learner(
        method="stack",
        columns=examples.names,
        trees=Trees.join(trees, 1 - linear_share),
        slopes=linear_share * slopes,
        intercept=float(linear_share * intercept + np.log(link_weight / other_weight)),
        importance=ratio(importance, importance.sum()),
    )


def _logistic(values: Floats, is_link: Flags, weight: Floats) -> tuple[Floats, Floats, float]:
    """Slopes, the size of each per standard deviation, and the intercept."""
    mean, spread = values.mean(axis=1), values.std(axis=1)
    spread[spread < 1e-6] = 0
    design = np.vstack([ratio(values - mean[:, None], spread[:, None]), np.ones(len(is_link))])
    penalty = np.append(np.full(len(values), PENALTY), 0)
    fitted = np.zeros(len(design))
    fitted[-1] = np.log(weight[is_link].sum() / weight[~is_link].sum())

    def loss(fitted: Floats) -> float:
        logits = fitted @ design
        return float(weight @ (np.logaddexp(0, logits) - logits * is_link) + penalty @ fitted**2 / 2)

    current = loss(fitted)
    for _ in range(50):
        chance = expit(fitted @ design)
        gradient = design @ (weight * (chance - is_link)) + penalty * fitted
        curved = design * np.sqrt(weight * chance * (1 - chance))
        step = np.linalg.solve(curved @ curved.T + np.diag(penalty + 1e-9), gradient)
        if gradient @ step < 1e-4:
            break
        while (following := loss(fitted - step)) > current:
            step /= 2
        fitted, current = fitted - step, following
    slopes = ratio(fitted[:-1], spread)
    return slopes, np.abs(fitted[:-1]), float(fitted[-1] - slopes @ mean)


def _boost(
    examples: Examples, weight: Floats, rising: Flags, rng: np.random.Generator
) -> tuple[list[Tree], Floats]:
    settings = BOOSTING | {
        "seed": int(rng.integers(2**31)),
        "monotone_constraints": rising.astype(int).tolist(),
    }
    data = lightgbm.Dataset(examples.values.T, examples.is_link.astype(np.float32), weight=weight)
    booster = lightgbm.train(settings, data, ROUNDS, keep_training_booster=True)
    trees = [_flatten(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return trees, booster.feature_importance("gain")


def _flatten(root: dict[str, Any]) -> Tree:
    forks, rows = [root], []
    for fork in forks:
        if "leaf_value" in fork:
            rows.append((LEAF, 0.0, LEAF, LEAF, fork["leaf_value"]))
        else:
            left = len(forks)
            rows.append((fork["split_feature"], fork["threshold"], left, left + 1, fork["internal_value"]))
            forks += [fork["left_child"], fork["right_child"]]
    return Tree(*map(np.array, zip(*rows, strict=True)))
