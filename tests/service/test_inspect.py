import json

import pytest

from linkcast_app.cli import main
from tests.service.harness import EDGES, LINKS, TRAITS, csv_of, problem

SURVEY = (
    b"site,fish,stage,item\nn,trout,adult,snail\ns,trout,young,midge\ns,pike,old,Empty\nw,eel,old,snail\n"
)
LISTS = {
    "source_column": ["item"],
    "target_column": ["fish", "stage"],
    "where": ["site=n", "site=s"],
    "ignore": ["Empty", "pike old"],
}
CHOSEN = "source,target\nmidge,trout young\nsnail,trout adult\n"
CSV = {"Accept": "text/csv"}
STEPS = [LINKS[:30], LINKS[20:60], LINKS[50:]]


@pytest.fixture
def inspect(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["linkcast", "inspect", *arguments])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, "".join(capsys.readouterr())

    return run


def test_it_says_what_a_job_says_and_stores_nothing(service, finished):
    before = service.http.get("/jobs", params={"limit": 1000}).json()["items"]
    reply = service.http.post("/inspect", files={"edges": EDGES, "traits": TRAITS})
    assert reply.json() == finished["network"]
    assert len(service.http.get("/jobs", params={"limit": 1000}).json()["items"]) == len(before)


def test_the_csv_is_safe_in_a_spreadsheet_and_reads_back(service):
    first = service.http.post("/inspect", files={"edges": EDGES}, headers=CSV)
    assert first.headers["content-type"].startswith("text/csv")
    assert len(first.text.splitlines()) == 1 + len(LINKS)
    assert "\n'=1+1," in first.text
    assert service.http.post("/inspect", files={"edges": first.content}, headers=CSV).text == first.text


def test_a_network_too_small_is_a_warning_here_and_a_refusal_for_a_job(service):
    small = {"edges": LINKS[:3]}
    warning = service.http.post("/inspect", json=small).json()["warnings"][0]
    assert warning["code"] == "not_learnable"
    assert problem(service.http.post("/jobs", json=small), 422) in warning["message"]


def test_unusable_input_is_a_problem(service):
    assert "source_column" in problem(service.http.post("/inspect", files={"edges": SURVEY}), 422)


def test_repeated_fields_in_a_form_in_json_and_as_flags(service, inspect, tmp_path):
    assert service.http.post("/inspect", files={"edges": SURVEY}, data=LISTS, headers=CSV).text == CHOSEN

    header, *rows = (line.split(",") for line in SURVEY.decode().splitlines())
    body = LISTS | {"edges": [dict(zip(header, row, strict=True)) for row in rows], "source_column": "item"}
    assert service.http.post("/inspect", json=body, headers=CSV).text == CHOSEN

    (tmp_path / "survey.csv").write_bytes(SURVEY)
    flags = [f"--{name.replace('_', '-')}={value}" for name, values in LISTS.items() for value in values]
    assert inspect("survey.csv", "--csv", *flags) == (0, CHOSEN)


def test_a_job_keeps_its_repeated_fields(service):
    job = service.ended(service.submit(ignore=["species 00", "species 01"], folds=0))
    assert (job["status"], job["network"]["nodes"]) == ("succeeded", 22)
    assert job["options"]["ignore"] == ["species 00", "species 01"]


def test_layers_in_a_form_in_json_and_as_flags(service, inspect, tmp_path):
    files = {f"{k}.csv": csv_of(("resource", "consumer"), *step) for k, step in enumerate(STEPS, 1)}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    readbacks = [
        service.http.post("/inspect", files=[("layers", file) for file in files.items()]).json(),
        service.http.post("/inspect", json={"layers": STEPS}).json(),
        json.loads(inspect("--json", *(f"--layers={name}" for name in files))[1]),
    ]
    for readback in readbacks:
        assert readback["links"] == 86
        assert [(layer["label"], layer["links"]) for layer in readback["layers"]] == [
            ("1", 30),
            ("2", 40),
            ("3", 36),
        ]


def test_the_command_prints_the_read_back_or_the_refusal(inspect, tmp_path):
    (tmp_path / "web.csv").write_bytes(EDGES[1])
    status, printed = inspect("web.csv")
    assert (status, printed[:20]) == (0, "24 species, 86 links")
    status, printed = inspect()
    assert (status, "--layers" in printed) == (2, True)
