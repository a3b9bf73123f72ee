"""A service without keys answers its own machine's user, and no page in their browser."""

import pytest

from linkcast_app.settings import is_loopback
from tests.service.harness import EDGES, prepared, problem


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "portal.example"},
        {"Host": "localhost.portal.example:8000"},
        {"Host": "127.0.0.1.portal.example"},
        {"Host": "portal.example:80@localhost"},
        {"Origin": "https://portal.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "proto=https"},
        {"X-Forwarded-Proto": "https"},
        {"Via": "1.1 portal.example"},
    ],
    ids=str,
)
def test_a_foreign_request_is_refused(service, headers):
    before = service.http.get("/jobs").json()["items"]
    problem(service.http.post("/jobs", files={"edges": EDGES}, headers=headers), 403)
    problem(service.http.post("/inspect", files={"edges": EDGES}, headers=headers), 403)
    problem(service.http.get("/jobs", headers=headers), 403)
    assert [job["id"] for job in service.http.get("/jobs").json()["items"]] == [job["id"] for job in before]


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1:8000", "[::1]:8000"])
def test_our_own_pages_are_answered(service, host):
    assert service.http.get("/jobs", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_wrong_key_is_not_taken_for_no_key(service):
    assert "unknown" in problem(service.http.get("/jobs", headers={"Authorization": "Bearer lc_typo"}), 401)


def test_only_loopback_counts_as_loopback():
    hosts = ["127.0.0.1", "127.0.0.2", "::1", "localhost", "0.0.0.0", "::", "", "192.0.2.1", "lab.example"]
    assert [host for host in hosts if is_loopback(host)] == hosts[:4]


def test_the_service_does_not_start_open(tmp_path):
    with prepared(tmp_path, require_keys=False) as service:
        api = service.launch("serve", "--host", "0.0.0.0", "--port", "0")
        assert (api.stdout.readline(), api.wait()) == ("", 2)
        assert "linkcast keys create" in service.log_file.read_text()
