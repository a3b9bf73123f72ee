import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from linkcast_client import Client, File, JobFailed, Refused, Unreachable, connection
from linkcast_schemas.errors import InputError
from tests.service.harness import (
    CANDIDATES,
    EDGES,
    NAMES,
    PATIENCE,
    TRAITS,
    end_all,
    prepared,
    random_web,
    until,
)
from tests.service.mock_portal import MockPortal
from tests.service.servers import free_port

ID = "0" * 32
PROBLEM = {"Content-Type": "application/problem+json"}


@pytest.fixture
def client(service):
    with Client(str(service.http.base_url)) as client:
        yield client


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(connection, "PAUSE_SECONDS", 0.01)
    with MockPortal() as site:
        yield site


def test_results_are_those_that_the_service_gives(client, service, finished):
    job = client.wait(finished["id"])
    assert job.model_dump(mode="json", exclude={"result"}) | {"result": finished["result"]} == finished
    ranking = client.ranking(job.id)
    assert (ranking.height, ranking.head(100).to_dicts()) == (CANDIDATES, finished["result"]["top_links"])
    touching = ranking.filter(pl.any_horizontal(pl.col("source", "target") == NAMES[-1]))
    assert [link.rank for link in client.links(job.id, NAMES[-1]).items] == touching["rank"].to_list()
    assert client.evaluation(job.id).models["full"].roc_auc == finished["result"]["roc_auc"]
    assert client.importances(job.id).items[0].importance > 0
    assert client.inspect(File(*EDGES), File(*TRAITS)) == job.network


def test_fields_of_every_type_arrive(client):
    job = client.submit(File(*EDGES), folds=0, ablation=False, ignore=NAMES[-2:], name="é", kind=None)
    assert (job.options.ablation, job.options.ignore, job.name) == (False, tuple(NAMES[-2:]), "é")
    assert client.wait(job.id).network.nodes == len(NAMES) - 2
    client.delete(job.id)
    with pytest.raises(Refused, match="no such job") as refusal:
        client.job(job.id)
    assert (refusal.value.status, refusal.value.code) == (404, "not-found")


def test_following_a_job_that_is_cancelled(client):
    job = client.submit(File(*random_web(200, 3000)["edges"]), folds=20, repeats=20)
    with pytest.raises(TimeoutError):
        client.wait(job.id, timeout=0.05)
    with pytest.raises(JobFailed, match="cancelled"):
        client.follow(job.id, lambda *_: client.cancel(job.id))


@pytest.mark.parametrize("job_id", ["", "../webhook-secret", f"{ID}/cancel"])
def test_an_id_cannot_become_another_call(mock, job_id):
    with pytest.raises(InputError, match="not a job's id"):
        Client(mock.url).delete(job_id)


@pytest.mark.parametrize("table", [pl.DataFrame({"source": ["a"], "target": ["b"]}), [("a", "b")], b"a,b"])
def test_a_table_in_memory_is_told_to_be_saved(mock, table):
    with pytest.raises(InputError, match="edges takes paths or Files"):
        Client(mock.url).submit_batch(table, group_column="site")


def test_a_submission_is_repeated_under_one_idempotency_key(mock, finished):
    job = json.dumps(finished).encode()
    answers = iter([(502, b"", {}), (202, job[:9], {"Content-Length": len(job)}), (202, job, {})])
    mock.routes["/jobs"] = lambda _: next(answers)
    assert Client(mock.url).submit(File(*EDGES)).id == finished["id"]
    assert len({request.headers["Idempotency-Key"] for request in mock.requests}) == 1
    assert [EDGES[1] in request.body for request in mock.requests] == [True] * 3


def test_patience_runs_out(mock):
    body = b'{"type": "urn:linkcast:problem:too-many-jobs", "detail": "Wait."}'
    mock.answer("/jobs", 429, body, **PROBLEM, **{"Retry-After": "600"})
    with pytest.raises(Refused, match="Wait"):
        Client(mock.url, patience=60).submit(File(*EDGES))
    assert len(mock.requests) == 1


def test_a_listing_goes_through_every_page(mock, finished):
    def page(request):
        [cursor] = request.query.get("cursor", ["first"])
        listed = {"items": [finished | {"name": cursor}], "next": {"first": "7"}.get(cursor)}
        return 200, json.dumps(listed).encode(), {}

    mock.routes["/jobs"] = page
    assert [job.name for job in Client(mock.url).jobs()] == ["first", "7"]


def test_a_download_that_breaks_off_leaves_the_old_file(mock, tmp_path):
    mock.answer(f"/jobs/{ID}/links.csv", 200, b"rank", **{"Content-Length": 100})
    (tmp_path / "ranking.csv").write_text("old")
    with pytest.raises(Unreachable):
        Client(mock.url, patience=0).download(ID, "links.csv", tmp_path / "ranking.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("status", [200, 404])
def test_another_site_is_not_taken_for_a_service(mock, status):
    mock.answer(f"/jobs/{ID}", status, b"<html>")
    with pytest.raises(Unreachable, match="linkcast"):
        Client(mock.url).job(ID)


@pytest.mark.services
def test_following_outlasts_a_restart_of_the_service(tmp_path):
    port = str(free_port())
    with prepared(tmp_path) as service, ThreadPoolExecutor() as pool:
        api = service.launch("serve", "--port", port)
        service.http.base_url = address = service.address_of(api)
        job_id, _ = service.submit_held()
        heard = []
        following = pool.submit(Client(address).follow, job_id, lambda *told: heard.append(told))
        until(lambda: heard)
        end_all(service.family(), "kill")
        service.launch("serve", "--port", port)
        assert following.result(PATIENCE).result.candidates == CANDIDATES
