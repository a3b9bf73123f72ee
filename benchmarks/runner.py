"""Runs the cases of a benchmark and keeps each result, so that a stopped run goes on where it was."""

import argparse
import json
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

RESULTS = Path(__file__).parent / "results"

Row: TypeAlias = Mapping[str, Any]
Case: TypeAlias = partial[Row]
"""Its keywords name it, and become columns of its row. It is called with the data folder."""


def run(name: str, cases: Callable[[Path], Iterable[Case]], *, timed: bool = False) -> pl.DataFrame:
    """`timed` cases run one at a time, each in a new process, so that time and memory are their own."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}")
    parser.add_argument("data", type=Path, nargs="?", default=Path(), help="the folder of public networks")
    parser.add_argument("--processes", type=int, default=1 if timed else None)
    parser.add_argument("--only", default="", help="run the cases whose settings hold this text")
    arguments = parser.parse_args()
    path = RESULTS / f"{name}.jsonl"
    RESULTS.mkdir(exist_ok=True)
    path.touch()
    done = {json.loads(line)["case"] for line in path.read_text().splitlines()}
    waiting = [
        case for case in cases(arguments.data) if _key(case) not in done and arguments.only in _key(case)
    ]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(arguments.processes, context, max_tasks_per_child=1 if timed else None) as pool:
        for finished in as_completed([pool.submit(_measure, case, arguments.data) for case in waiting]):
            with path.open("a") as file:
                print(json.dumps(finished.result()), file=file)
    rows = results(name)
    if stale := sum(row.get("code") != _code() for row in rows.iter_rows(named=True)):
        print(f"{stale} of these {len(rows)} results are of other code. Delete {path} to measure them again.")
    return rows


def results(name: str) -> pl.DataFrame:
    return pl.read_ndjson(RESULTS / f"{name}.jsonl", infer_schema_length=None)


def show(title: str, table: pl.DataFrame) -> None:
    with pl.Config(
        tbl_formatting="ASCII_MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=300,
        float_precision=3,
    ):
        print(f"\n{title}\n\n{table}")


@cache
def _code() -> str:
    sources = sorted((Path(__file__).parents[1] / "linkcast").rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _key(case: Case) -> str:
    return " ".join(f"{name}={value}" for name, value in case.keywords.items())


def _measure(case: Case, data: Path) -> Row:
    start = time.process_time()
    row = case(data)
    used = {
        "cpu_seconds": time.process_time() - start,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    return {"case": _key(case), "code": _code(), **case.keywords, **used, **row}
