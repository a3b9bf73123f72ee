"""What workers do with jobs. Every write is fenced: it lands only while its attempt is the running one."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from linkcast_app.store.database import Database, Now
from linkcast_app.store.results import PackedResult
from linkcast_app.store.tables import JobRow, NetworkRow, ReferenceRow
from linkcast_schemas.jobs import Failure, Job, Progress

MAX_CRASHES = 3
CRASHED = Failure(
    code="crashed",
    message=f"The computation was cut short {MAX_CRASHES} times. The usual cause is too little memory: "
    "try a smaller network, fewer traits or a larger machine.",
)
_EXPIRED = JobRow.lease_until < Now()
_QUEUED = {"status": "queued", "stage": "queued", "fraction": 0, "started_at": None, "lease_until": None}


@dataclass(frozen=True)
class Attempt:
    job_id: str
    number: int


def claim_next(database: Database, lease_seconds: float) -> Attempt | None:
    while True:
        # Looking first spares an idle worker the write lock.
        with database.reading() as session:
            job_id = session.scalar(
                select(JobRow.id)
                .where(JobRow.status == "queued")
                .order_by(JobRow.turn, JobRow.number)
                .limit(1)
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


def work_of(database: Database, attempt: Attempt) -> tuple[Job, bytes] | None:
    """The job and its stored network, unless it has been cancelled or deleted since the claim."""
    with database.reading() as session:
        found = session.execute(select(JobRow, NetworkRow.content).join(NetworkRow).where(_fence(attempt)))
        return next(((Job.model_validate(row), network) for row, network in found.all()), None)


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


def release(database: Database, attempt: Attempt) -> bool:
    """Give the job back at a shutdown, which is no fault of the job's."""
    with database.writing() as session:
        return _write(session, attempt, **_QUEUED)


def release_all(session: Session) -> None:
    session.execute(update(JobRow).where(JobRow.status == "running").values(_QUEUED))


def record_crash(database: Database, attempt: Attempt) -> bool:
    with database.writing() as session:
        return _crash(session, attempt)


def running(database: Database, *conditions: ColumnElement[bool]) -> list[Attempt]:
    query = select(JobRow.id, JobRow.attempt).where(JobRow.status == "running", *conditions)
    with database.reading() as session:
        return [Attempt(job_id, number) for job_id, number in session.execute(query.order_by(JobRow.number))]


def overdue(database: Database) -> list[Attempt]:
    return running(database, _EXPIRED)


def sweep(database: Database, suspects: list[Attempt]) -> list[Attempt]:
    """Count a crash for each of these whose lease has still not been renewed."""
    swept = []
    # One row at a time, or this could deadlock with the cancelling of a batch.
    for attempt in suspects:
        with database.writing() as session:
            if _crash(session, attempt, _EXPIRED):
                swept.append(attempt)
    return swept


def _fence(attempt: Attempt) -> ColumnElement[bool]:
    return (JobRow.id == attempt.job_id) & (JobRow.attempt == attempt.number) & (JobRow.status == "running")


def _write(session: Session, attempt: Attempt, /, **values: object) -> bool:
    return (
        session.scalar(update(JobRow).where(_fence(attempt)).values(values).returning(JobRow.id)) is not None
    )


def _end(session: Session, attempt: Attempt, /, **values: object) -> bool:
    if ended := _write(session, attempt, finished_at=Now(), lease_until=None, **values):
        session.execute(delete(ReferenceRow).where(ReferenceRow.job_id == attempt.job_id))
    return ended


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
