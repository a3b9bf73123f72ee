"""What workers do with jobs. Every write is fenced: it lands only while its attempt is the running one."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from app.schemas import Failure, Progress
from app.store.clock import Now
from app.store.database import Database
from app.store.results import PackedResult
from app.store.tables import JobRow

MAX_CRASHES = 3
CRASHED = Failure(
    code="crashed",
    message=f"The computation was cut short {MAX_CRASHES} times. The usual cause is too little memory: "
    "try a smaller network, fewer traits or a larger machine.",
)
_QUEUED = {"status": "queued", "stage": "queued", "fraction": 0, "started_at": None, "lease_until": None}


@dataclass(frozen=True)
class Attempt:
    job_id: str
    number: int


def claim_oldest(database: Database, lease_seconds: float) -> Attempt | None:
    while True:
        # Looking first spares an idle worker the write lock.
        with database.reading() as session:
            job_id = session.scalar(
                select(JobRow.id).where(JobRow.status == "queued").order_by(JobRow.number).limit(1)
            )
        if job_id is None:
            return None
        if attempt := claim(database, job_id, lease_seconds):
            return attempt


def claim(database: Database, job_id: str, lease_seconds: float) -> Attempt | None:
    """Of all who try to claim a queued job, one gets it."""
    with database.writing() as session:
        number = session.scalar(
            update(JobRow)
            .where(JobRow.id == job_id, JobRow.status == "queued")
            .values(status="running", stage="starting", attempt=JobRow.attempt + 1)
            .values(started_at=Now(), lease_until=Now() + lease_seconds)
            .returning(JobRow.attempt)
        )
    return None if number is None else Attempt(job_id, number)


def renew(database: Database, attempt: Attempt, progress: Progress, lease_seconds: float) -> bool:
    """False means stop: the job was cancelled, deleted or given to another worker."""
    with database.writing() as session:
        return _write(session, attempt, lease_until=Now() + lease_seconds, **progress.model_dump())


def succeed(database: Database, attempt: Attempt, result: PackedResult) -> bool:
    summary = result.summary.model_dump(mode="json")
    with database.writing() as session:
        current = _end(session, attempt, status="succeeded", stage="done", fraction=1, result=summary)
        if current:
            session.add_all(result.rows(attempt.job_id))
        return current


def fail(database: Database, attempt: Attempt, failure: Failure) -> bool:
    with database.writing() as session:
        return _fail(session, attempt, failure)


def release(database: Database, attempt: Attempt) -> None:
    """Give the job back at a shutdown, which is no fault of the job's."""
    with database.writing() as session:
        _write(session, attempt, **_QUEUED)


def record_crash(database: Database, attempt: Attempt) -> None:
    with database.writing() as session:
        _crash(session, attempt)


def sweep(database: Database) -> list[Attempt]:
    """Count every lease that has run out as a crash."""
    expired = JobRow.lease_until < Now()
    with database.reading() as session:
        rows = session.execute(select(JobRow.id, JobRow.attempt).where(JobRow.status == "running", expired))
        suspects = [Attempt(job_id, number) for job_id, number in rows]
    if not suspects:
        return []
    with database.writing() as session:
        return [attempt for attempt in suspects if _crash(session, attempt, expired)]


def _fence(attempt: Attempt) -> ColumnElement[bool]:
    return (JobRow.id == attempt.job_id) & (JobRow.attempt == attempt.number) & (JobRow.status == "running")


def _write(session: Session, attempt: Attempt, /, **values: object) -> bool:
    return (
        session.scalar(update(JobRow).where(_fence(attempt)).values(values).returning(JobRow.id)) is not None
    )


def _end(session: Session, attempt: Attempt, /, **values: object) -> bool:
    return _write(session, attempt, finished_at=Now(), lease_until=None, **values)


def _fail(session: Session, attempt: Attempt, failure: Failure) -> bool:
    return _end(session, attempt, status="failed", stage="failed", error=failure.model_dump())


def _crash(session: Session, attempt: Attempt, *conditions: ColumnElement[bool]) -> bool:
    crashes = session.scalar(
        update(JobRow)
        .where(_fence(attempt), *conditions)
        .values(crashes=JobRow.crashes + 1)
        .returning(JobRow.crashes)
    )
    if crashes is None:
        return False
    return _fail(session, attempt, CRASHED) if crashes >= MAX_CRASHES else _write(session, attempt, **_QUEUED)
