"""The time of single jobs in the library, and where the time of a typical one goes."""

import cProfile
import pstats
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import polars as pl

import linkcast
from benchmarks.runner import Case, Row, run, show

JOBS: dict[str, tuple[str, dict[str, Any]]] = {
    "web 098, 44 species": ("098", {}),
    "web 009": ("009", {}),
    "web 148, 247 species": ("148", {}),
    "web 108, 490 species": ("108", {}),
    "web 009, paper, one fit, one core": ("009", {"method": "paper", "folds": 0, "threads": 1}),
    "radoslaw, folds=0": ("radoslaw", {"folds": 0}),
}
STAGES = {
    "reading": ("reading/reader.py", "read"),
    "preparing predictors": ("predictors/table.py", "of"),
    "their values for pairs": ("predictors/table.py", "values"),
    "boosting": ("learners/boosting.py", "boost"),
    "regression": ("learners/logistic.py", "fit_logistic"),
    "applying trees": ("learners/trees.py", "total"),
    "calibration": ("learners/calibration.py", "fit"),
}


def cases(_: Path) -> Iterator[Case]:
    yield from (partial(timed, job=job) for job in JOBS)
    yield partial(profiled, job="web 009", profile=True)


def predict(data: Path, job: str, **more: Any) -> None:
    name, options = JOBS[job]
    folder = data / "gateway" / name
    files = (
        [folder / "edges.csv", folder / "traits.csv"]
        if folder.exists()
        else [data / f"temporal/{name}.csv.gz"]
    )
    linkcast.predict(*files, **options | more)


def timed(data: Path, job: str) -> Row:
    predict(data, job, folds=0)
    seconds = []
    for seed in range(3):
        start = time.perf_counter()
        predict(data, job, seed=seed)
        seconds.append(time.perf_counter() - start)
    return {"seconds": median(seconds)}


def profiled(data: Path, job: str, profile: bool) -> Row:
    predict(data, job, folds=0)
    with cProfile.Profile() as profiler:
        predict(data, job, threads=1)
    stats: Any = pstats.Stats(profiler)
    return {
        stage: sum(
            times[3]
            for (file, _, name), times in stats.stats.items()
            if file.endswith(path) and name == function
        )
        / stats.total_tt
        for stage, (path, function) in STAGES.items()
    }


if __name__ == "__main__":
    rows = run("speed", cases, timed=True)
    show("Median of three", rows.drop_nulls("seconds")["job", "seconds", "peak_mb"])
    if "profile" in rows:
        show("Shares of one core's time", rows.filter(pl.col("profile"))[list(STAGES)])
