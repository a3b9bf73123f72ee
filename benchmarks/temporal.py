"""Real temporal networks of up to 2,000 nodes: a backtest on the last layer, in both settings."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Literal

import polars as pl

from benchmarks.networks import TEMPORAL_KINDS, series_file
from benchmarks.runner import Case, Row, run, show
from benchmarks.scoring import all_areas, backtest, evaluate
from linkcast import LinkPredictor
from linkcast.reading import Inputs, read
from linkcast_schemas.options import Options

LARGE = ("bitcoin_alpha", "bitcoin_otc", "chess", "mathoverflow_a2q")


def cases(_: Path) -> Iterator[Case]:
    names = (name for name in TEMPORAL_KINDS if name not in LARGE)
    for name, predict, method in product(names, ("next", "last"), ("default", "counts", "paper", "ensemble")):
        yield partial(test, network=name, predict=predict, method=method)


def test(data: Path, network: str, predict: Literal["next", "last"], method: str) -> Row:
    members = ["time_series", "e_lstm_d", *(["tensorial_sbm"] if predict == "last" else [])]
    settings = {
        "default": {"amounts": "none"},
        "counts": {},
        "paper": {"method": "paper"},
        "ensemble": {"method": "paper", "ensemble": members},
    }
    options = Options.parse({"kind": TEMPORAL_KINDS[network], "predict": predict, **settings[method]})
    series = read(Inputs(series_file(data, network, repeats=method == "counts")), options).network
    evaluation = evaluate(LinkPredictor.from_options(options), [backtest(series)])
    full = evaluation.models["full"]
    new = full.new_links.pr_auc if full.new_links else None
    return all_areas(evaluation) | {
        "nodes": series.size,
        "balanced_roc": full.balanced_roc_auc,
        "new_pr": new,
    }


def by_method(rows: pl.DataFrame) -> pl.DataFrame:
    """Members and baselines become methods. Theirs are the figures of the ensemble's run."""
    own = rows.select("network", "predict", "method", "cpu_seconds", "new_pr", roc="full_roc", pr="full_pr")
    parts = [
        rows.filter(method="ensemble").select(
            "network", "predict", method=pl.lit(part), roc=f"{part}_roc", pr=f"{part}_pr"
        )
        for part in ("tensorial_sbm", "time_series", "e_lstm_d", "same_as_last_layer", "ever_seen")
    ]
    return pl.concat([own, *parts], how="diagonal").drop_nulls("roc")


if __name__ == "__main__":
    scores = by_method(run("temporal", cases)).sort("network", maintain_order=True)
    means = scores.group_by("predict", "method").agg(pl.len(), pl.mean("roc", "pr", "new_pr", "cpu_seconds"))
    show("Means", means.sort("predict", "pr", descending=True))
    for setting, measure in product(("next", "last"), ("pr", "cpu_seconds")):
        table = (
            scores.filter(predict=setting)
            .drop_nulls(measure)
            .pivot("method", index="network", values=measure)
        )
        show(f"{measure} with predict={setting}", table)
