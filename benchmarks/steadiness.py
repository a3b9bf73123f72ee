"""How much the top of a ranking, and what it promises, depend on the seed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.networks import food_web, published, text_table
from benchmarks.runner import Case, Row, run, show
from linkcast import LinkPredictor
from linkcast.network import Network
from linkcast.reading import Inputs, ReadingOptions, read

SEEDS = 8
TOP = 20


def cases(data: Path) -> Iterator[Case]:
    webs = published(data).filter("held_out")["web"][::8]
    yield from (partial(across_seeds, network=name) for name in ("viruses", *webs))


def across_seeds(data: Path, network: str) -> Row:
    observed = viruses(data) if network == "viruses" else food_web(data, network)[0]
    tops = [LinkPredictor(n_jobs=1, random_state=seed).fit(observed).rank(TOP) for seed in range(SEEDS)]
    promised = [top["score"].sum() for top in tops]
    return {
        "promised": np.mean(promised),
        "range": np.ptp(promised),
        "in_all": len(set.intersection(*(set(top["source", "target"].rows()) for top in tops))),
    }


def viruses(data: Path) -> Network:
    """The viruses that had been reported from each mammal by 2005."""
    reports = text_table(data / "side/viruses/reports.csv").filter(pl.col("year").cast(int) <= 2005)
    links = reports.select(source="host", target="virus").unique()
    hosts = text_table(data / "side/viruses/hosts.csv").filter(
        pl.col("species").is_in(links["source"].implode())
    )
    return read(Inputs(links, hosts), ReadingOptions(kind="bipartite")).network


if __name__ == "__main__":
    rows = run("steadiness", cases).with_columns(network=pl.col("network").str.replace(r"\d+", "food webs"))
    show(f"The top {TOP}", rows.group_by("network").agg(pl.len(), pl.mean("promised", "range", "in_all")))
