"""Runs every example of docs/portals.md, against a service that needs keys and a mock portal."""

import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.service.harness import EDGES, LINKCAST, PATIENCE, TRAITS, prepared
from tests.service.mock_portal import TOKEN, MockPortal
from tests.service.servers import free_port, program

pytestmark = pytest.mark.services

PAGE = (Path(__file__).parents[2] / "docs/portals.md").read_text()
EXAMPLES = re.findall(r"^```(sh|python|r)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ["bash", "-e", "-o", "pipefail"], "python": [sys.executable], "r": ["Rscript"]}
# In the page's order: the file that each example leaves, and the call that it came from.
OUTCOMES = {
    "curl": ("ranking.csv", "links.csv"),
    "submit": ("results/ranking.csv", "links.csv"),
    "python": ("report.html", "report.html"),
    "r": ("ranking.csv", "links.csv"),
    "ckan": ("bundle.zip", "bundle.zip"),
    "webhook": ("ranking.csv", "links.csv"),
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    port = free_port()
    with MockPortal() as ckan:
        settings = {"require_keys": True, "outbound_hosts": f"{ckan.url},http://127.0.0.1:{port}"}
        with prepared(tmp_path_factory.mktemp("lab"), **settings) as service:
            key = service.new_key("portal")
            service.start()
            service.http.headers["Authorization"] = f"Bearer {key}"
            variables = {
                "LINKCAST_URL": str(service.http.base_url).rstrip("/"),
                "LINKCAST_KEY": key,
                "CKAN_URL": ckan.url,
                "CKAN_TOKEN": TOKEN,
                "PORT": str(port),
                "PATH": f"{LINKCAST.parent}{os.pathsep}{os.environ['PATH']}",
                "no_proxy": "127.0.0.1",
            }
            yield service, ckan, os.environ | variables


def run_example(name, tmp_path, environment):
    language, code = dict(zip(OUTCOMES, EXAMPLES, strict=True))[name]
    # A portal's own app.py must not get in the client's way.
    files = {"links.csv": EDGES[1], "species.csv": TRAITS[1], "app.py": b"raise SystemExit(9)"}
    for file, content in (files | {"example": code.encode()}).items():
        (tmp_path / file).write_bytes(content)
    runner, *flags = RUNNERS[language]
    command = [program(runner), *flags, "example"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=2 * PATIENCE)


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_example_runs(lab, tmp_path, name):
    service, ckan, environment = lab
    before = service.http.get("/jobs").json()["items"]
    run_example(name, tmp_path, environment)
    job, *others = service.http.get("/jobs").json()["items"]
    assert (job["status"], len(others)) == ("succeeded", len(before))
    file, call = OUTCOMES[name]
    saved = (tmp_path / file).read_bytes()
    if name == "ckan":
        deposit = ckan.deposits.pop()
        assert (deposit["package_id"], deposit["upload"]) == (b"estuary", saved)
        assert "datapackage.json" in zipfile.ZipFile(io.BytesIO(saved)).namelist()
    else:
        assert saved == service.http.get(f"/jobs/{job['id']}/{call}").content


def test_a_ckan_that_finds_the_bundle_too_large_gets_the_report(lab, tmp_path, monkeypatch):
    _, ckan, environment = lab
    monkeypatch.setattr(ckan, "too_large", lambda upload: upload.startswith(b"PK"))
    run_example("ckan", tmp_path, environment)
    deposit = ckan.deposits.pop()
    assert (deposit["format"], deposit["upload"]) == (b"HTML", (tmp_path / "report.html").read_bytes())
