"""The client itself: sending work, following it and managing it."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from math import inf
from uuid import uuid4

from linkcast.reading import ReadBack
from linkcast_client.connection import PAUSE_SECONDS
from linkcast_client.errors import JobFailed
from linkcast_client.forms import Source, Value, form_of
from linkcast_client.paths import batch_path, job_path
from linkcast_client.replies import Batch, BatchSummary, Job, Status
from linkcast_client.results import Results
from linkcast_client.streams import relay_progress
from linkcast_schemas.errors import InputError

# Shorter than the minute after which many proxies give up on a reply.
WAIT_SECONDS = 25


class Client(Results):
    """`url` and `key` default to LINKCAST_URL and LINKCAST_KEY.

    A call is tried again for up to `patience` seconds while the service is restarting or busy.
    """

    def submit(
        self,
        edges: Source | None = None,
        traits: Source | None = None,
        *,
        layers: Sequence[Source] | None = None,
        absences: Source | None = None,
        pairs: Source | None = None,
        idempotency_key: str | None = None,
        **fields: Value,
    ) -> Job:
        """Queue a job. `fields` are those of `POST /jobs`, such as `folds`, `after` or `edges_url`."""
        if fields.get("group_column"):
            raise InputError("With group_column the answer is a batch, so call submit_batch.")
        tables = {"edges": edges, "traits": traits, "layers": layers, "absences": absences, "pairs": pairs}
        return self._ask(Job, "POST", "/jobs", files=form_of(tables, fields), headers=_once(idempotency_key))

    def submit_batch(
        self,
        edges: Source | None = None,
        traits: Source | None = None,
        *,
        group_column: str,
        layers: Sequence[Source] | None = None,
        absences: Source | None = None,
        pairs: Source | None = None,
        idempotency_key: str | None = None,
        **fields: Value,
    ) -> Batch:
        """Queue one job for each value in `group_column`."""
        if not group_column:
            raise InputError("group_column must name the column that tells the networks apart.")
        tables = {"edges": edges, "traits": traits, "layers": layers, "absences": absences, "pairs": pairs}
        form = form_of(tables, fields | {"group_column": group_column})
        return self._ask(Batch, "POST", "/jobs", files=form, headers=_once(idempotency_key))

    def inspect(
        self,
        edges: Source | None = None,
        traits: Source | None = None,
        *,
        layers: Sequence[Source] | None = None,
        absences: Source | None = None,
        pairs: Source | None = None,
        **fields: Value,
    ) -> ReadBack:
        """What a job would understand. Nothing is stored."""
        tables = {"edges": edges, "traits": traits, "layers": layers, "absences": absences, "pairs": pairs}
        return self._ask(ReadBack, "POST", "/inspect", files=form_of(tables, fields))

    def job(self, job_id: str) -> Job:
        return self._ask(Job, "GET", job_path(job_id))

    def jobs(self, status: Status | None = None) -> Iterator[Job]:
        """Newest first."""
        return self._every(Job, "/jobs", status=status)

    def wait(self, job_id: str, timeout: float = inf) -> Job:
        """The job, once it has succeeded. Otherwise raises `JobFailed` or `TimeoutError`."""
        for prefer in _waits(timeout, WAIT_SECONDS):
            job = self._ask(Job, "GET", job_path(job_id), headers=prefer)
            if job.status == "succeeded":
                return job
            if job.finished_at:
                raise JobFailed(job)
        raise TimeoutError(f"Job {job_id} has not ended after {timeout:g} s. It goes on.")

    def follow(self, job_id: str, progress: Callable[[float, str], None]) -> Job:
        """As `wait`, and calls `progress` with the fraction done and the stage at each change."""
        relay = partial(relay_progress, progress=progress)
        while not self._connection.call(relay, "GET", f"{job_path(job_id)}/events"):
            time.sleep(PAUSE_SECONDS)
        return self.wait(job_id)

    def cancel(self, job_id: str) -> Job:
        return self._ask(Job, "POST", f"{job_path(job_id)}/cancel")

    def delete(self, job_id: str) -> None:
        self._delete(job_path(job_id))

    def batch(self, batch_id: str) -> Batch:
        return self._ask(Batch, "GET", batch_path(batch_id))

    def batches(self) -> Iterator[BatchSummary]:
        """Newest first."""
        return self._every(BatchSummary, "/batches")

    def wait_for_batch(
        self, batch_id: str, timeout: float = inf, progress: Callable[[float, str], None] | None = None
    ) -> Batch:
        """The batch, once every job has ended. Some may have failed: see its `counts`."""
        for prefer in _waits(timeout, 2 if progress else WAIT_SECONDS):
            batch = self._ask(Batch, "GET", batch_path(batch_id), headers=prefer)
            if batch.status == "finished":
                return batch
            if progress:
                progress(batch.progress.fraction, batch.progress.stage)
        raise TimeoutError(f"Batch {batch_id} has not ended after {timeout:g} s. It goes on.")

    def cancel_batch(self, batch_id: str) -> Batch:
        return self._ask(Batch, "POST", f"{batch_path(batch_id)}/cancel")

    def delete_batch(self, batch_id: str) -> None:
        self._delete(batch_path(batch_id))


def _once(idempotency_key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": idempotency_key or uuid4().hex}


def _waits(timeout: float, longest: float) -> Iterator[dict[str, str]]:
    """A header for each request until the time is up, and at least one."""
    deadline = time.monotonic() + timeout
    for made in count():
        left = max(0, deadline - time.monotonic())
        if made and not left:
            return
        yield {"Prefer": f"wait={min(left, longest):.3f}"}
