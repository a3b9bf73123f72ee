"""Schemathesis, against our own OpenAPI document and a service of the test's own."""

import subprocess

import pytest

from linkcast_app.store import keys
from tests.service.harness import EDGES, LINKCAST, TRAITS, serving

pytestmark = pytest.mark.services

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
OPTIONS = ["--checks", CHECKS, "--phases", "examples,coverage,fuzzing", "--max-examples", "25", "--seed", "0"]
PATIENT = ["--suppress-health-check", "all", "--request-timeout", "120"]
# Schemathesis 4.32 crashes ("Unsupported type: 'Binary'") when it makes up invalid forms with files.
# So these two are fuzzed only within their schema. Its coverage phase still sends them what that forbids.
WRITES = """
[[operations]]
include-name = "POST /inspect"
phases.fuzzing.generation.mode = "positive"

[[operations]]
include-name = "POST /jobs/{{job_id}}/verify"
parameters.job_id = "{job_id}"
phases.fuzzing.generation.mode = "positive"
"""


@pytest.mark.parametrize("mode", ["embedded", "shared"])
def test_no_request_gives_a_500_or_an_undocumented_reply(tmp_path, mode):
    with serving(tmp_path, mode, max_requests_per_minute=10**6, metrics_keys=("fuzzer",)) as service:
        # Without a key of its own it makes keys up, and nearly every reply is a 401.
        key = service.http.headers["Authorization"] = f"Bearer {keys.create(service.database, 'fuzzer')}"
        command = [LINKCAST.with_name("st"), "run", str(service.http.base_url.join("/openapi.json"))]
        # Made-up ids only ever give 404, so reads are given a real job, before anything can delete it.
        job_id = service.ended(service.submit({"edges": EDGES, "traits": TRAITS}, folds=2))["id"]
        for methods, config in [
            ("--include-method", f'parameters.job_id = "{job_id}"'),
            ("--exclude-method", WRITES.format(job_id=job_id)),
        ]:
            (tmp_path / "schemathesis.toml").write_text(config)
            subprocess.check_call(
                [*command, *OPTIONS, *PATIENT, "-H", f"Authorization: {key}", methods, "GET"], cwd=tmp_path
            )
        metrics = service.http.get("/metrics").text
        assert 'route="get_links",status="200"' in metrics
        assert 'status="401"' not in metrics
        assert 'status="500"' not in metrics
        # A fault in a reader reaches the user as a 422, so only the log would show it.
        assert '"traceback"' not in service.log_file.read_text()
