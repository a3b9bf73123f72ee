"""A real `linkcast serve`, and networks to send it."""

import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from app.settings import Settings
from app.store.database import Database

LINKCAST = Path(sys.executable).with_name("linkcast")
PATIENCE = 300

NAMES = [
    *(f"species {number:02}" for number in range(18)),
    *("=1+1", "@home", "-5", "007", "[red]Émile[/red]", 'Daphnia "sp.", juvenile'),
]
# Each node is eaten by the four after it: 24 * 4 - (1 + 2 + 3 + 4) = 86 links.
LINKS = [(NAMES[i], NAMES[j]) for i in range(24) for j in range(i + 1, min(i + 5, 24))]
CANDIDATES = 24 * 23 - 86


def csv_of(*rows):
    lines = (",".join('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
    return "\n".join(lines).encode()


EDGES = ("web.csv", csv_of(("resource", "consumer"), *LINKS))
TRAITS = ("traits.csv", csv_of(("species", "=mass"), *((name, 1.5**i) for i, name in enumerate(NAMES))))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class RunningService:
    process: psutil.Process
    http: httpx.Client
    database: Database

    def submit(self, files=None, **fields):
        reply = self.http.post("/jobs", files=files or {"edges": EDGES}, data=fields)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def submit_slow(self):
        """A job of 400 fits, which outlasts any test."""
        rng = random.Random(0)
        links = [(f"n{rng.randrange(200)}", f"n{rng.randrange(200)}") for _ in range(3000)]
        return self.submit(
            {"edges": ("slow.csv", csv_of(("source", "target"), *links))}, folds=20, repeats=20
        )

    def job(self, job_id):
        return self.http.get(f"/jobs/{job_id}").json()

    def ended(self, job_id):
        return self.http.get(f"/jobs/{job_id}", headers={"Prefer": f"wait={PATIENCE}"}).json()

    def computing(self, job_id):
        """The child process, once it has reported progress on the job."""
        until(lambda: self.job(job_id)["progress"]["stage"] not in ("queued", "starting"))
        assert self.job(job_id)["status"] == "running"
        return self.running("worker.compute")

    def running(self, module):
        def find():
            try:
                return [each for each in self.process.children(recursive=True) if module in each.cmdline()]
            except psutil.NoSuchProcess:
                return []

        return until(find)[0]


@contextmanager
def serving(folder, **settings):
    # A user's own app.py in the current folder must not be taken for ours.
    (folder / "app.py").write_text("raise SystemExit('the wrong app')")
    settings = Settings(data_dir=folder / "data", **({"readers": 1} | settings))
    command, environment = [LINKCAST, "serve", "--port", "0"], os.environ | settings.as_environment()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=folder) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, timeout=PATIENCE + 10, trust_env=False) as http:
                yield RunningService(psutil.Process(process.pid), http, Database(settings))
        finally:
            process.terminate()


def problem(reply, status):
    """The detail of a reply that must be a well-formed problem."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["status"] == status
    assert reply.json()["type"].startswith("urn:linkcast:problem:")
    return reply.json()["detail"]
