"""Types the commands of docs/tutorial.md into one shell, with `linkcast serve` running beside it."""

import os
import re
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tests.service.harness import LINKCAST, PATIENCE, serving

pytestmark = pytest.mark.services

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_tutorial_runs_and_prints_what_it_quotes(tmp_path):
    with serving(tmp_path) as service:
        environment = os.environ | {
            "LINKCAST_URL": str(service.http.base_url).rstrip("/"),
            "PATH": f"{LINKCAST.parent}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
        }
        command = ["bash", "-eu", "-o", "pipefail", "-c", "".join(blocks("sh"))]
        printed = subprocess.check_output(
            command, cwd=tmp_path, env=environment, text=True, timeout=5 * PATIENCE
        )
    assert [quote.strip() in printed for quote in blocks("text")] == [True] * 4

    lake = tmp_path / "lake"
    first, second = (
        set(pl.read_csv(lake / name)["resource", "consumer"].rows())
        for name in ("links.csv", "next_season.csv")
    )
    assert f"{len(second - first)} new links." in printed
    assert pl.read_csv(lake / "plan.csv")["consumer"].n_unique() == 5
    assert "<html" in (lake / "results/report.html").read_text()
    ranked = set(pl.read_csv(lake / "results-2/ranking.csv").select("source", "target").rows())
    assert len(ranked) == 48 * 47 - len(first | second)
    assert not ranked & (first | second)
