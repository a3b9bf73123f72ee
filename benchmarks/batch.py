"""The 290 food webs as one batch with default options, sent to a running service (`LINKCAST_URL`)."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.networks import as_file, published, text_table
from benchmarks.runner import Case, Row, run, show
from linkcast_client import Client


def cases(_: Path) -> Iterator[Case]:
    yield partial(as_one_batch, networks="gateway")


def as_one_batch(data: Path, networks: str) -> Row:
    edges, traits = (
        pl.concat(
            text_table(data / networks / web / name).with_columns(web=pl.lit(web))
            for web in published(data)["web"]
        )
        for name in ("edges.csv", "traits.csv")
    )
    with Client() as client:
        start = time.perf_counter()
        batch = client.wait_for_batch(
            client.submit_batch(as_file(edges), as_file(traits), group_column="web").id
        )
        seconds = time.perf_counter() - start
    return {"seconds": seconds, "has_study": batch.study is not None, **batch.counts}


if __name__ == "__main__":
    show(
        "From upload to study", run("batch", cases, timed=True).drop("case", "code", "cpu_seconds", "peak_mb")
    )
