"""Default jobs beside the released version, each in a process of its own. It needs the git history."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.runner import Case, Row, run, show
from tests.service.environments import install_release

JOBS = {
    **{
        f"web {web}": [f"gateway/{web}/edges.csv", f"gateway/{web}/traits.csv"]
        for web in ("098", "009", "148", "108")
    },
    "collegemsg": ["temporal/collegemsg.csv.gz"],
}
# The first two jobs compile the code that the timed one needs.
TIMED = """
import sys, time, linkcast
linkcast.predict("gateway/098/edges.csv", "gateway/098/traits.csv", folds=2)
linkcast.predict("temporal/radoslaw.csv.gz", folds=0)
start = time.perf_counter()
linkcast.predict(*sys.argv[1:])
print(time.perf_counter() - start)
"""


def cases(_: Path) -> Iterator[Case]:
    yield partial(beside_the_release, jobs=len(JOBS))


def beside_the_release(data: Path, jobs: int) -> Row:
    with TemporaryDirectory() as folder:
        released = install_release(Path(folder), "0.1.0")[0].with_name("python")
        return {
            "job": list(JOBS),
            "released": [_seconds(released, data, files) for files in JOBS.values()],
            "now": [_seconds(Path(sys.executable), data, files) for files in JOBS.values()],
        }


def _seconds(python: Path, data: Path, files: list[str]) -> float:
    return float(subprocess.check_output([python, "-I", "-c", TIMED, *files], cwd=data))


if __name__ == "__main__":
    rows = run("release", cases, timed=True)["job", "released", "now"].explode(pl.all())
    rows = rows.with_columns(times=pl.col("released") / pl.col("now"))
    show("Seconds", rows)
    show("Geometric mean", rows.select(pl.col("times").log().mean().exp()))
