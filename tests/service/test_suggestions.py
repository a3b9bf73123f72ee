"""A refusal's ways out reach every kind of user."""

import os
import shlex
import subprocess
import sys

import pytest

from linkcast_client import Client, Refused

WEB = "depredador;presa\nščuka;caracol\ncaracol;alga\n"


def test_they_can_be_sent_back(service):
    files = {"edges": ("red.csv", WEB.encode())}
    ways = service.http.post("/inspect", files=files).json()["suggestions"]
    examples = [
        service.http.post("/inspect", files=files, data=way["fields"]).json()["example"] for way in ways
    ]
    assert all(example in way["label"] for example, way in zip(examples, ways, strict=True))
    assert {"alga links to caracol", "caracol links to alga"} <= set(examples)


def test_the_client_has_them(service, tmp_path):
    (path := tmp_path / "red.csv").write_text(WEB)
    with Client(str(service.http.base_url)) as client:
        with pytest.raises(Refused) as refusal:
            client.inspect(path)
        assert client.inspect(path, **refusal.value.suggestions[0].fields).links == 2


def test_the_terminal_shows_them_as_flags_whatever_it_can_encode(tmp_path):
    (path := tmp_path / "red.csv").write_text(WEB)

    def inspect(*flags):
        command = [sys.executable, "-c", "from linkcast_app.cli import main; main()", "inspect", path, *flags]
        return subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
        )

    flags = next(line for line in inspect().stderr.splitlines() if line.lstrip().startswith("--"))
    settled = inspect(*shlex.split(flags))
    assert (settled.returncode, r"\u0161\u010duka" in settled.stdout) == (0, True)
