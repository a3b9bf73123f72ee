import json

import pytest
from sqlalchemy import func, select

from linkcast_app.store.tables import Base, UploadRow
from tests.service.harness import CANDIDATES, EDGES, LINKS, NAMES, PATIENCE, TRAITS, csv_of, problem

WAIT = {"Prefer": f"respond-async, wait={PATIENCE}"}
JSON = {"Content-Type": "application/json"}


def stored_rows(service):
    with service.database.reading() as session:
        return [
            session.scalar(select(func.count()).select_from(table))
            for table in Base.metadata.sorted_tables
            if table.name != "workers"
        ]


def test_a_job_says_what_was_read_and_found(finished):
    assert finished["name"] == "web.csv"
    assert (finished["network"]["nodes"], finished["network"]["links"]) == (24, 86)
    assert finished["result"]["candidates"] == finished["result"]["ranked"] == CANDIDATES
    assert finished["progress"] == {"fraction": 1.0, "stage": "done"}
    assert finished["options"]["folds"] == 3
    assert finished["created_at"].endswith("Z")


def test_uploads_are_kept_as_sent(service, finished):
    with service.database.reading() as session:
        rows = session.scalars(select(UploadRow).where(UploadRow.job_id == finished["id"]))
        assert {row.field: (row.name, row.content) for row in rows} == {"edges": EDGES, "traits": TRAITS}


def test_json_gives_the_same_ranking_as_files(service, finished):
    traits = [{"species": name, "=mass": 1.5**i} for i, name in enumerate(NAMES)]
    body = {"edges": LINKS, "traits": traits, "folds": 0, "name": "My web"}
    reply = service.http.post("/jobs", json=body, headers=WAIT)
    job = reply.json()
    assert (reply.status_code, reply.headers["location"]) == (202, f"/jobs/{job['id']}")
    assert (job["name"], job["result"]["roc_auc"], job["result"]["pr_auc"]) == ("My web", None, None)
    assert job["result"]["top_links"] == finished["result"]["top_links"]


def test_absences_pairs_and_top_reach_the_ranking(service):
    header, asked = ("resource", "consumer"), [(NAMES[0], NAMES[9]), (NAMES[9], NAMES[0])]
    absences = ("absences.csv", csv_of(header, (NAMES[1], NAMES[0])))
    result = service.ended(service.submit({"edges": EDGES, "absences": absences}, folds=0, top=7))["result"]
    assert (result["candidates"], result["ranked"]) == (CANDIDATES - 1, 7)
    job = service.ended(service.submit({"edges": EDGES, "pairs": ("p.csv", csv_of(header, *asked))}, folds=0))
    assert {(link["source"], link["target"]) for link in job["result"]["top_links"]} == set(asked)


def test_blank_boxes_are_left_out_and_folders_dropped_from_the_name(service):
    job = service.ended(service.submit({"edges": ("../../web.csv", EDGES[1])}, folds=0, kind="", traits=""))
    assert (job["name"], job["status"]) == ("web.csv", "succeeded")


def form(*files, **fields):
    return {"files": [("edges", EDGES), *files], "data": fields}


def raw(text):
    return {"content": text, "headers": JSON}


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ({}, "'edges' is required"),
        ({"files": {"traits": TRAITS}}, "'edges' is required"),
        ({"files": {"edges": ("empty.csv", b"")}}, "empty.csv"),
        ({"files": {"edges": ("few.csv", b"resource,consumer\na,b\nb,c\n")}}, "2 links"),
        (form(fold="3"), "Did you mean 'folds'?"),
        (form(("trait", TRAITS)), "Did you mean 'traits'?"),
        (form(folds="1"), "one fold would hide every link"),
        (form(seed=["1", "2"]), "'seed' was sent 2 times"),
        (form(("edges", EDGES)), "has the same rows"),
        (form(("pairs", EDGES), ("pairs", EDGES)), "'pairs' was sent 2 times"),
        (form(traits="traits.csv"), "-F traits=@"),
        (form(("seed", TRAITS)), "not a file"),
        (form(name="a\x00b"), "control characters"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, "form cannot be read"),
        ({"json": {"edges": "app.py"}}, "must be a list of pairs"),
        ({"json": {"edges": LINKS, "traits": "app.py"}}, "must be a list of objects"),
        ({"json": {"edges": [["a", "b"], ["c", None]]}}, 'Item 2 is ["c", null]'),
        ({"json": []}, "must be a JSON object"),
        (raw("{"), "not valid JSON"),
        (raw("[" * 10_000), "not valid JSON"),
        (raw('{"name": "\\ud800"}'), "not valid JSON"),
        (raw(f'{{"edges": {json.dumps(LINKS)}, "seed": 1, "seed": 2}}'), "'seed' was sent 2 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_and_nothing_is_stored(service, request_, says):
    before = stored_rows(service)
    assert says in problem(service.http.post("/jobs", **request_), 422)
    assert stored_rows(service) == before


@pytest.mark.parametrize("content", [b" " * (2**20 + 1), iter([b" " * 2**19] * 3)], ids=["sized", "chunked"])
def test_a_large_body_is_refused(service, content):
    assert "at most 1 MB" in problem(service.http.post("/jobs", content=content, headers=JSON), 413)


def test_another_media_type_is_refused(service):
    reply = service.http.post("/jobs", content=EDGES[1], headers={"Content-Type": "text/csv"})
    assert "curl -F" in problem(reply, 415)


def test_a_form_that_is_cut_short_does_not_just_lose_its_traits(service):
    whole = service.http.build_request("POST", "/jobs", files={"edges": EDGES, "traits": TRAITS})
    headers = {"Content-Type": whole.headers["content-type"]}
    reply = service.http.post("/jobs", content=whole.read()[:-100], headers=headers)
    assert "closing boundary" in problem(reply, 422)
