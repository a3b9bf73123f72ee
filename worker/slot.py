"""Runs one job at a time in a warm child, and watches over it.

The heartbeat is here because a thread in the child would stop whenever C code holds the GIL.
"""

import logging
from threading import Event
from time import monotonic

from joblib import cpu_count

from app.child import Child, ChildDied
from app.schemas import Failure, Progress
from app.settings import Settings
from app.store import attempts, jobs
from app.store.attempts import Attempt
from app.store.database import Database
from app.store.results import PackedResult
from worker.messages import Ready, Task

log = logging.getLogger(__name__)

COMPUTE = "worker.compute"
HEARTBEAT_SECONDS = 0.5


class Slot:
    def __init__(self, settings: Settings, database: Database, stopping: Event) -> None:
        self._settings, self._database, self._stopping = settings, database, stopping
        self._threads = max(1, cpu_count() // settings.slots)
        self._child, self._warm = Child(COMPUTE), False

    def run(self, attempt: Attempt) -> None:
        """Take a claimed job to its end, or back to the queue."""
        try:
            outcome = self._supervise(attempt)
            if isinstance(outcome, PackedResult):
                attempts.succeed(self._database, attempt, outcome)
                return
            # Whatever went wrong, the next job gets a child that has not been through it.
            self._child.kill()
            if outcome:
                attempts.fail(self._database, attempt, outcome)
            else:
                attempts.release(self._database, attempt)
        except jobs.JobNotFound:
            return
        except Exception as error:
            log.error(
                "Job %s: attempt %d crashed",
                attempt.job_id,
                attempt.number,
                exc_info=not isinstance(error, ChildDied),
            )
            self._child.kill()
            attempts.record_crash(self._database, attempt)
        if not self._stopping.is_set():
            self._replace_child()

    def close(self) -> None:
        self._child.kill()

    def _supervise(self, attempt: Attempt) -> PackedResult | Failure | None:
        """None if the worker is stopping, or the job is no longer this attempt's."""
        task = self._task(attempt.job_id)
        if not self._child.alive:
            self._replace_child()
        # A child that is warming up reads nothing, so sending now could block the heartbeat.
        if self._warm:
            self._child.send(task)
        progress = Progress(fraction=0, stage="starting")
        started = last_beat = monotonic()
        while not self._stopping.is_set():
            match self._child.receive(max(0, last_beat + HEARTBEAT_SECONDS - monotonic())):
                case Ready():
                    self._warm, started = True, monotonic()
                    self._child.send(task)
                case Progress() as progress:
                    pass
                case PackedResult() | Failure() as outcome:
                    return outcome
            if monotonic() >= last_beat + HEARTBEAT_SECONDS:
                if not attempts.renew(self._database, attempt, progress, self._settings.lease_seconds):
                    return None
                if failure := self._broken_limit(monotonic() - started):
                    return failure
                last_beat = monotonic()
        return None

    def _task(self, job_id: str) -> Task:
        job = jobs.find(self._database, job_id)
        return Task(
            job_id, jobs.stored_network(self._database, job_id), job.network, job.options, self._threads
        )

    def _broken_limit(self, elapsed: float) -> Failure | None:
        seconds, megabytes = self._settings.max_job_seconds, self._settings.max_job_memory_mb
        if self._warm and elapsed > seconds:
            message = f"The job ran past this service's limit of {seconds:g} s. Try fewer folds or repeats."
            return Failure(code="time-limit", message=message)
        if megabytes and self._child.resident_mb > megabytes:
            message = (
                f"The job outgrew this service's limit of {megabytes} MB of memory. Try a smaller network."
            )
            return Failure(code="memory-limit", message=message)
        return None

    def _replace_child(self) -> None:
        self._child.kill()
        self._child, self._warm = Child(COMPUTE), False
