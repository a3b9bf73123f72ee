"""The R package: `R CMD check` with its own tests against a real service, and its README's example."""

import os
import re
import subprocess

import psutil
import pytest

from tests.service.environments import ROOT
from tests.service.harness import EDGES, LINKCAST, PATIENCE, gone, prepared, until
from tests.service.servers import program

pytestmark = pytest.mark.services


def run(folder, name, *arguments, **variables):
    options = {"cwd": folder, "env": os.environ | variables, "timeout": 4 * PATIENCE, "text": True}
    done = subprocess.run(
        [program(name), *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r-library")
    run(folder, "R", "CMD", "INSTALL", f"--library={folder}", ROOT / "r")
    return {
        "R_LIBS": str(folder),
        "LINKCAST_COMMAND": str(LINKCAST),
        "LINKCAST_DATA_DIR": str(folder / "data"),
    }


def test_r_cmd_check_passes_against_a_service_with_keys(tmp_path, site):
    replies = iter([(429, b"", {"Retry-After": "1"}), (200, EDGES[1], {})])
    site.routes["/busy-once"] = lambda _: next(replies)
    # With no repository to ask, the check does not look for packages that depend on this one.
    (tmp_path / "profile").write_text(f'options(repos = c(CRAN = "file://{tmp_path}"))\n')
    (tmp_path / "src/contrib").mkdir(parents=True)
    (tmp_path / "src/contrib/PACKAGES").touch()
    with prepared(tmp_path, require_keys=True, outbound_hosts=site.url) as service:
        variables = {"LINKCAST_KEY": service.new_key("lab"), "LINKCAST_TEST_BUSY_SITE": site.url}
        service.start()
        variables |= {"LINKCAST_URL": str(service.http.base_url), "R_PROFILE_USER": str(tmp_path / "profile")}
        run(tmp_path, "R", "CMD", "build", ROOT / "r")
        [package] = tmp_path.glob("linkcast_*.tar.gz")
        said = run(
            tmp_path,
            "R",
            "CMD",
            "check",
            "--no-manual",
            package,
            **variables,
            NOT_CRAN="true",
            _R_CHECK_TESTS_NLINES_="0",
        )
    assert "Status: OK" in said, said
    tested = (tmp_path / "linkcast.Rcheck/tests/testthat.Rout").read_text()
    assert re.search(r"FAIL 0 \| WARN 0 \| SKIP 0 \| PASS [1-9]", tested), tested


def test_the_readmes_example_runs_on_a_service_that_it_starts(library, tmp_path):
    [example] = re.findall(r"(?ms)^```r\n(.*?)^```", (ROOT / "r/README.md").read_text())
    (tmp_path / "example.R").write_text(f"{example}\nstopifnot(service$process$get_exit_status() != -9)")
    said = run(tmp_path, "Rscript", "example.R", **library)
    assert all(words in said for words in ("48 species", ": succeeded", "find_chance", "expected_links"))
    assert "likeliest links" in (tmp_path / "report.html").read_text()


def test_a_service_ends_with_the_r_that_started_it(library):
    code = "own <- linkcast::lc_start(); cat(own$process$get_pid(), '\\n'); flush(stdout()); Sys.sleep(600)"
    with psutil.Popen(
        [program("Rscript"), "-e", code], env=os.environ | library, stdout=subprocess.PIPE
    ) as r:
        try:
            api = psutil.Process(int(r.stdout.readline()))
            family = [api, *api.children(recursive=True)]
        finally:
            r.kill()
    until(lambda: all(gone(process) for process in family))
