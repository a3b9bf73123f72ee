"""Boosted trees, which may only rise with a score-like predictor."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import lightgbm
import numpy as np

from linkcast.arrays import Floats
from linkcast.examples import Examples
from linkcast.learners.trees import LEAF, Tree

Settings: TypeAlias = Mapping[str, Any]

EXAMPLES_FOR_A_TREE, FEWEST_TREES = 80, 30
COMMON: Settings = {
    "objective": "binary",
    "num_iterations": 80,
    "learning_rate": 0.15,
    "min_data_in_leaf": 10,
    "lambda_l2": 5,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
# Random thresholds keep the trees from knowing a missing link, labelled a non-link, by its exact values.
IN_A_BLEND: Settings = {**COMMON, "num_leaves": 6, "feature_fraction": 0.3, "extra_trees": True}
ALONE: Settings = {**COMMON, "num_leaves": 16, "feature_fraction": 0.6}
# Where a link is one pair in thousands, the first Newton steps are enormous unless they are held back.
LARGE: Settings = {
    **COMMON,
    "num_iterations": 150,
    "learning_rate": 0.1,
    "num_leaves": 12,
    "feature_fraction": 0.6,
    "min_data_in_leaf": 40,
    "lambda_l2": 50,
    "max_bin": 255,
    "max_delta_step": 2,
}


def boost(
    examples: Examples, intercept: float, settings: Settings, rng: np.random.Generator
) -> tuple[list[Tree], Floats]:
    """Trees that add to the intercept, and each column's gain."""
    rising = [int(column.predictor.score_like) for column in examples.columns]
    # Few examples are soon learnt, so they get fewer and longer steps.
    trees = int(np.clip(len(examples) // EXAMPLES_FOR_A_TREE, FEWEST_TREES, settings["num_iterations"]))
    rate = settings["learning_rate"] * (settings["num_iterations"] / trees) ** 0.7
    sized = {
        "num_iterations": trees,
        "learning_rate": rate,
        "bin_construct_sample_cnt": max(500, len(examples) // 4),
    }
    chosen = {**settings, **sized, "seed": int(rng.integers(2**31)), "monotone_constraints": rising}
    labels = examples.is_link.astype(np.float32)
    data = lightgbm.Dataset(
        examples.values.T, labels, weight=examples.weight, init_score=examples.offset + intercept
    )
    booster = lightgbm.train(chosen, data, keep_training_booster=True)
    grown = [as_arrays(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return grown, booster.feature_importance("gain")


def as_arrays(root: dict[str, Any]) -> Tree:
    forks, rows = [root], []
    for fork in forks:
        if "leaf_value" in fork:
            rows.append((LEAF, 0.0, LEAF, LEAF, fork["leaf_value"]))
        else:
            left = len(forks)
            rows.append((fork["split_feature"], fork["threshold"], left, left + 1, fork["internal_value"]))
            forks += [fork["left_child"], fork["right_child"]]
    return Tree(*map(np.array, zip(*rows, strict=True)))
