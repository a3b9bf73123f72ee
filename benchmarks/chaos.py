"""A bounded, seeded chaos run against a shared service of its own, on loopback.

    python -m benchmarks.chaos [--jobs 1000] [--rounds 5] [--seed 0]

Two APIs and two workers run small jobs on PostgreSQL and Redis, started as the tests do. Each round has one
fault of every kind, and each fault strikes while a job is running. The seed fixes their order and targets,
but not their timing. The exit status is 1 if a job is lost, doubled or wrong. A job that three faults
made crash must fail, and is counted apart; any other without a result is lost.
"""

import argparse
import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from sqlalchemy import select

from linkcast_app.store.attempts import MAX_CRASHES
from linkcast_app.store.tables import JobRow
from tests.service.harness import EDGES, RunningService, prepared
from tests.service.servers import free_port, until

CLIENTS = 8
VARIANTS = 10
LEASE_SECONDS = 4
TIME_LIMIT_SECONDS = 1800
CRASHING = ("kill a computation", "freeze a computation", "kill a worker", "freeze a worker")
FAULTS = (*CRASHING, "kill an API", "freeze an API", "restart Redis", "restart PostgreSQL")
Held = tuple[psutil.Process, str, int]
"""A paused computation, its job and the attempt."""


class Chaos:
    def __init__(self, service: RunningService) -> None:
        self.service, self.ports = service, [free_port(), free_port()]
        self.deadline = time.monotonic() + TIME_LIMIT_SECONDS
        key = {"Authorization": f"Bearer {service.new_key('chaos')}"}
        # Shorter than a freeze, so that requests are sent again while the first may yet be served.
        self.http = httpx.Client(headers=key, timeout=LEASE_SECONDS, trust_env=False)
        self.workers = [service.start_worker() for _ in self.ports]
        self.apis = [self._start_api(port) for port in self.ports]
        self.accepted: dict[int, str] = {}
        self.repeated: list[str] = []
        self.crashes: Counter[str] = Counter()
        self.ended_before: dict[psutil.Process, int] = {}

    def call(self, first: int, method: str, path: str, **request: object) -> httpx.Response:
        """As behind a load balancer: a request that fails goes to the other API."""
        for port in cycle([self.ports[first % 2], self.ports[1 - first % 2]]):
            if time.monotonic() > self.deadline:
                break
            with suppress(httpx.TransportError):
                reply = self.http.request(method, f"http://127.0.0.1:{port}{path}", **request)
                if reply.status_code != 503:
                    return reply.raise_for_status()
            self.repeated.append(method)
            time.sleep(0.25)
        raise TimeoutError(f"the run passed its limit of {TIME_LIMIT_SECONDS} s")

    def run_job(self, number: int) -> str:
        fields = {"name": str(number), "folds": 0, "seed": number % VARIANTS}
        once = {"Idempotency-Key": str(number)}
        job = self.call(number, "POST", "/jobs", files={"edges": EDGES}, data=fields, headers=once).json()
        self.accepted[number] = job["id"]
        while not job["finished_at"]:
            job = self.call(number, "GET", f"/jobs/{job['id']}", headers={"Prefer": "wait=2"}).json()
        return job["id"]

    def ranking(self, job_id: str) -> bytes:
        return self.call(0, "GET", f"/jobs/{job_id}/links.csv").content

    def logged(self, message: str) -> Iterator[dict]:
        """Latest first."""
        lines = reversed(self.service.log_file.read_text().split("\n")[:-1])
        return (json.loads(line) for line in lines if f'"message": "{message}"' in line)

    def strike(self, fault: str, target: int, held: Held) -> None:
        worker, api, service = self.workers[target], self.apis[target], self.service
        child, job_id, attempt = held
        self.crashes[job_id] += fault in CRASHING

        def taken_back() -> bool:
            row = service.row(job_id)
            return (row.status, row.attempt) != ("running", attempt)

        match fault:
            case "kill a computation":
                child.kill()
            case "freeze a computation":
                until(taken_back)
            case "kill a worker":
                worker.kill()
                self.workers[target] = service.start_worker()
            case "freeze a worker":
                worker.suspend()
                child.resume()
                until(taken_back)
                worker.resume()
            case "kill an API":
                api.kill()
                child.resume()
                self.apis[target] = self._start_api(self.ports[target])
            case "freeze an API":
                api.suspend()
                child.resume()
                time.sleep(2 * LEASE_SECONDS)
                api.resume()
            case "restart Redis" | "restart PostgreSQL":
                server = service.redis if fault == "restart Redis" else service.postgres
                server.stop()
                child.resume()
                time.sleep(1)
                server.start()
        with suppress(psutil.NoSuchProcess):
            child.resume()

    def _start_api(self, port: int) -> psutil.Popen:
        api = self.service.launch("serve", "--port", str(port))
        self.service.address_of(api)
        return api

    def hold_a_job(self, target: int) -> Held | None:
        """A job this small would end before a fault could be aimed, so its computation is paused first."""
        worker = self.workers[target]
        with suppress(psutil.NoSuchProcess, StopIteration):
            child = next(each for each in worker.children() if "linkcast_worker.compute" in each.cmdline())
            # Until a new process has ended a job, the running one may only be waiting for it to warm up.
            ended = sum(each["pid"] == worker.pid for each in self.logged("Job succeeded"))
            if ended < self.ended_before.setdefault(child, ended) + 2:
                return None
            child.suspend()
            time.sleep(0.6)
            started = next(each for each in self.logged("Job started") if each["pid"] == worker.pid)
            row = self.service.row(started["job_id"])
            if (row.status, row.attempt) == ("running", started["attempt"]):
                return child, row.id, row.attempt
            child.resume()
        return None


def run(chaos: Chaos, jobs: int, faults: list[tuple[str, int]]) -> bool:
    undisturbed = {number % VARIANTS: chaos.ranking(chaos.run_job(number)) for number in range(-VARIANTS, 0)}
    assert len(set(undisturbed.values())) == VARIANTS, "a job with another's ranking would go unnoticed"
    chaos.accepted.clear()
    started, runs = time.monotonic(), []
    with ThreadPoolExecutor(CLIENTS) as clients:

        def keep_busy() -> None:
            while sum(not each.done() for each in runs) < CLIENTS:
                runs.append(clients.submit(chaos.run_job, len(runs)))

        def aim(target: int) -> Held | None:
            keep_busy()
            return chaos.hold_a_job(target)

        for count, (fault, target) in enumerate(faults, 1):
            while len(runs) < jobs * count / len(faults):
                keep_busy()
                time.sleep(0.05)
            chaos.strike(fault, target, until(partial(aim, target)))
            print(f"{time.monotonic() - started:4.0f} s, {len(runs):5} sent: {fault}", flush=True)
    for each in runs:
        each.result()
    seconds = time.monotonic() - started

    with chaos.service.database.reading() as session:
        rows = [row for row in session.scalars(select(JobRow)) if int(row.name) >= 0]
    done = {row.id for row in rows if row.status == "succeeded"}
    ends = Counter(each["job_id"] for each in chaos.logged("Job succeeded"))
    unfinished = [row for row in rows if row.id not in done]
    for row in unfinished:
        print(f"job {row.name}: {row.status}, {row.error}, after {chaos.crashes[row.id]} aimed crashes")
    crashed = {row.id for row in unfinished if row.error and row.error["code"] == "crashed"}
    given_up = {job_id for job_id in crashed if chaos.crashes[job_id] == MAX_CRASHES}
    lost = sum(chaos.accepted[number] not in done | given_up for number in range(len(runs)))
    doubled = len(rows) - len({row.name for row in rows}) + sum(count > 1 for count in ends.values())
    wrong = sum(
        chaos.ranking(job_id) != undisturbed[number % VARIANTS]
        for number, job_id in chaos.accepted.items()
        if job_id in done
    )
    print(f"{len(runs)} jobs and {len(faults)} faults in {seconds:.0f} s")
    print(f"{len(done)} succeeded, {len(given_up)} failed at a third crash")
    print(f"{lost} lost, {doubled} doubled, {wrong} wrong")
    print(f"jobs by attempts: {dict(sorted(Counter(row.attempt for row in rows).items()))}")
    print(f"requests sent again: {dict(Counter(chaos.repeated))}")
    return not (lost or doubled or wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=1000, help="at least this many")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    if any(name.upper().startswith("LINKCAST_") for name in os.environ):
        parser.error("unset the LINKCAST_ variables, so that no fault can reach a real service")
    rng = random.Random(chosen.seed)
    faults = [
        (fault, rng.randrange(2)) for _ in range(chosen.rounds) for fault in rng.sample(FAULTS, len(FAULTS))
    ]
    settings = {"lease_seconds": LEASE_SECONDS, "poll_seconds": 1, "max_requests_per_minute": 10**6}
    print(f"load average beforehand {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory() as folder, prepared(Path(folder), "shared", **settings) as service:
        whole = run(Chaos(service), chosen.jobs, faults)
    sys.exit(0 if whole else 1)


if __name__ == "__main__":
    main()
