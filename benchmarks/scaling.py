"""How the time and memory of a whole job grow with the network, on random networks with communities."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from joblib import cpu_count

from benchmarks.networks import as_file
from benchmarks.runner import Case, Row, run, show
from linkcast.analysis import analyse, warm_up
from linkcast.feasibility import memory_needed_mb
from linkcast.reading import Inputs, read
from linkcast_schemas.options import Method, Options

LINKS_PER_NODE = 8
COMMUNITY = 25


def cases(_: Path) -> Iterator[Case]:
    for nodes in (100, 1_000, 10_000):
        yield from (partial(job, nodes=nodes, layers=0, method="stack", folds=folds) for folds in (0, 5))
    yield from (partial(job, nodes=nodes, layers=0, method="stack", folds=0) for nodes in (2_000, 100_000))
    yield from (partial(job, nodes=1_000, layers=7, method=method, folds=5) for method in ("stack", "paper"))


def job(_: Path, nodes: int, layers: int, method: Method, folds: int) -> Row:
    rng = np.random.default_rng(0)
    source = rng.integers(nodes, size=LINKS_PER_NODE * nodes)
    near = source // COMMUNITY * COMMUNITY + rng.integers(COMMUNITY, size=len(source))
    target = np.where(rng.random(len(source)) < 0.8, near, rng.integers(nodes, size=len(source)))
    links = pl.DataFrame({"source": source, "target": target})
    if layers:
        links = links.with_columns(layer=rng.integers(layers, size=len(source)))
    options = Options(kind="directed", method=method, folds=folds)
    warm_up()
    start = time.perf_counter()
    reading = read(Inputs(as_file(links)), options)
    analyse(reading, options)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "estimated_mb": memory_needed_mb(reading.network, options, cpu_count())}


if __name__ == "__main__":
    show("Whole jobs", run("scaling", cases, timed=True).drop("case", "code"))
