"""The food-web paper's synthetic networks, against the best possible score."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.runner import Case, Row, run, show
from benchmarks.scoring import areas, evaluate, hiding, oracle_roc
from linkcast.stacking.missingness import split
from linkcast.synthetic.food_webs import synthetic_web
from linkcast_schemas.options import Options

FOLDS_RUN = 2


def cases(_: Path) -> Iterator[Case]:
    for seed, assortative, rho in product(range(100, 120), (True, False), (0.0, 0.25, 0.5, 0.75, 1.0)):
        yield partial(compare, assortative=assortative, rho=rho, seed=seed)


def compare(_: Path, assortative: bool, rho: float, seed: int) -> Row:
    web = synthetic_web(rho, assortative, seed)
    folds = split(web.network.links, 5, "directed", "uniform", np.random.default_rng(seed))[:FOLDS_RUN]
    default, paper = (hiding(web.network, folds, options) for options in (Options(), Options(method="paper")))
    best = [oracle_roc(trial, web.oracle(trial.question.network, 0.2)) for trial in default]
    return {
        "oracle_roc": np.mean(best),
        **areas("default", evaluate(default).models["full"]),
        **areas("paper", evaluate(paper).models["full"]),
    }


if __name__ == "__main__":
    rows = run("synthetic_webs", cases).group_by("assortative", "rho")
    show("Mean ROC-AUC", rows.agg(pl.len(), pl.col("^.*_roc$").mean()).sort("assortative", "rho"))
