"""The container files, as far as they can be tried without a Docker engine."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from linkcast_app.processes.capacity import job_memory_mb
from linkcast_app.settings import Settings
from tests.service.harness import EDGES, LINKCAST, PATIENCE
from tests.service.servers import Postgres, Redis, free_port, program, scratch_disk

pytestmark = pytest.mark.services

ROOT = Path(__file__).resolve().parents[2]
PASSWORDS = {"POSTGRES_PASSWORD": secrets.token_hex(), "REDIS_PASSWORD": secrets.token_hex()}


def compose_config(folder, variables):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    config = compose_config(tmp_path, PASSWORDS | {"LINKCAST_READERS": 1})
    assert config.returncode == 0, config.stderr
    return json.loads(config.stdout)["services"]


@pytest.mark.parametrize("missing", PASSWORDS)
def test_there_is_no_default_password(tmp_path, missing):
    config = compose_config(tmp_path, PASSWORDS | {missing: ""})
    assert config.returncode != 0
    assert missing in config.stderr


def test_only_the_api_is_published_and_settings_reach_both_programs(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert services["api"]["environment"] == services["worker"]["environment"]
    assert services["api"]["environment"]["LINKCAST_READERS"] == "1"


def test_a_small_machine_keeps_its_lower_memory_limit(services, monkeypatch):
    for name, value in services["worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    # With this many slots, any machine is small.
    assert job_memory_mb(Settings(slots=1000)) < 4096


def test_the_same_commands_and_settings_work_as_plain_processes(services, tmp_path):
    with ExitStack() as stack:
        database, disk = services["postgres"]["environment"], stack.enter_context(scratch_disk())
        postgres = stack.enter_context(
            Postgres(disk, database["POSTGRES_USER"], database["POSTGRES_PASSWORD"])
        )
        postgres.new_database(database["POSTGRES_DB"])
        redis = stack.enter_context(Redis(tmp_path, services["redis"]["command"][-1]))
        port = str(free_port())

        def on_loopback(text):
            text = text.replace("@postgres:5432", f"@127.0.0.1:{postgres.port}")
            text = text.replace("@redis:6379", f"@127.0.0.1:{redis.port}")
            return {"0.0.0.0": "127.0.0.1", "8000": port, "linkcast": str(LINKCAST)}.get(text, text)

        def run(name, command=None):
            settings = {name: on_loopback(value) for name, value in services[name]["environment"].items()}
            command = [on_loopback(word) for word in command or services[name]["command"]]
            options = {"env": os.environ | settings, "cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        workers = [run("worker"), run("worker")]
        key = run("api", ["linkcast", "keys", "create", "lab"]).stdout.read().strip()
        api = run("api")
        address = api.stdout.readline().split()[-1]

        check = json.loads(re.search(r"HEALTHCHECK .*\s+CMD (.*)", (ROOT / "Dockerfile").read_text())[1])
        check = [sys.executable, *(word.replace(":8000", f":{port}") for word in check[1:])]
        assert subprocess.call(check) == 0

        with httpx.Client(base_url=address, timeout=PATIENCE + 10, trust_env=False) as http:
            request = {"files": {"edges": EDGES}, "data": {"folds": 0}}
            assert http.post("/jobs", **request).status_code == 401
            headers = {"Authorization": f"Bearer {key}", "Prefer": f"wait={PATIENCE}"}
            assert http.post("/jobs", headers=headers, **request).json()["status"] == "succeeded"

        for worker in workers:
            worker.terminate()
        assert [worker.wait(PATIENCE) for worker in workers] == [0, 0]
        postgres.stop()
        assert subprocess.call(check, stderr=subprocess.DEVNULL) != 0
