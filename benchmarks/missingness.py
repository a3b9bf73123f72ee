"""Does it help to train on masks that hide links as the field did? One fold of every fifth food web."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.networks import food_web, published
from benchmarks.runner import Case, Row, run, show
from benchmarks.scoring import areas, evaluate, fifths
from linkcast import LinkPredictor
from linkcast_schemas.options import Missingness


def cases(data: Path) -> Iterator[Case]:
    for web in published(data)["web"][::5]:
        yield partial(compare, web=web, hidden="consumers")


def compare(data: Path, web: str, hidden: Missingness) -> Row:
    network, _ = food_web(data, web)
    fold = fifths(network, hidden, int(web))[:1]
    row: dict[str, float] = {}
    for name, holdout in (("uniform", "links"), ("matched", hidden)):
        full = evaluate(LinkPredictor(holdout=holdout), fold).models["full"]
        row |= areas(name, full) | {
            f"{name}_promised": full.promised_at["20"],
            f"{name}_found": full.precision_at["20"],
        }
    return row


if __name__ == "__main__":
    rows = run("missingness", cases).with_columns(gain=pl.col("matched_pr") - pl.col("uniform_pr"))
    error = (pl.std("gain") / pl.len().sqrt()).alias("its standard error")
    means = rows.group_by("hidden").agg(
        pl.len(), pl.col("^(uniform|matched)_.*$").mean(), pl.mean("gain"), error
    )
    show("By the masks of training", means.sort("hidden"))
