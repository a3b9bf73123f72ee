"""What users do with jobs: add, find, list, cancel and delete."""

from uuid import uuid4

from sqlalchemy import delete, select, update

from app.exports import READBACK
from app.schemas import UNFINISHED, Job, JobPage, Status
from app.store.clock import Now
from app.store.database import Database
from app.store.tables import JobRow, NetworkRow, UploadRow
from app.submission.messages import NewJob


class JobNotFound(Exception):
    pass


def add(database: Database, new: NewJob) -> Job:
    row = JobRow(
        id=uuid4().hex,
        name=new.name,
        status="queued",
        stage="queued",
        created_at=Now(),
        options=new.options.model_dump(mode="json"),
        network=READBACK.dump_python(new.readback, mode="json"),
    )
    with database.writing() as session:
        session.add(row)
        session.flush()
        session.add(NetworkRow(job_id=row.id, content=new.network))
        session.add_all(
            UploadRow(
                job_id=row.id, position=position, field=file.field, name=file.name, content=file.content
            )
            for position, file in enumerate(new.uploads)
        )
        return Job.model_validate(row)


def find(database: Database, job_id: str) -> Job:
    with database.reading() as session:
        row = session.scalar(select(JobRow).where(JobRow.id == job_id))
    if row is None:
        raise JobNotFound(job_id)
    return Job.model_validate(row)


def stored_network(database: Database, job_id: str) -> bytes:
    with database.reading() as session:
        row = session.get(NetworkRow, job_id)
    if row is None:
        raise JobNotFound(job_id)
    return row.content


def newest_first(database: Database, status: Status | None, limit: int, cursor: str | None) -> JobPage:
    query = select(JobRow).order_by(JobRow.number.desc()).limit(limit + 1)
    if status:
        query = query.where(JobRow.status == status)
    if cursor:
        query = query.where(JobRow.number < int(cursor))
    with database.reading() as session:
        rows = session.scalars(query).all()
    return JobPage(
        items=[Job.model_validate(row) for row in rows[:limit]],
        next=str(rows[limit - 1].number) if len(rows) > limit else None,
    )


def cancel(database: Database, job_id: str) -> Job:
    """A job that has ended stays as it is. A worker finds out when it next renews its lease."""
    with database.writing() as session:
        session.execute(
            update(JobRow)
            .where(JobRow.id == job_id, JobRow.status.in_(UNFINISHED))
            .values(status="cancelled", stage="cancelled", finished_at=Now(), lease_until=None)
        )
    return find(database, job_id)


def remove(database: Database, job_id: str) -> None:
    with database.writing() as session:
        if session.scalar(delete(JobRow).where(JobRow.id == job_id).returning(JobRow.id)) is None:
            raise JobNotFound(job_id)
