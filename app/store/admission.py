"""Adds jobs: once per idempotency key, within the owner's quota, and at a fair place in the queue."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.exports import READBACK
from app.schemas import UNFINISHED, Job
from app.store.clock import Now
from app.store.database import Database
from app.store.tables import JobRow, NetworkRow, UploadRow, WebhookRow
from app.submission.messages import NewJob


class QuotaReached(Exception):
    pass


class KeyReused(Exception):
    pass


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str
    """Equal for requests that ask for the same thing."""


def add(
    database: Database, new: NewJob, owner: str, quota: int | None = None, once: Idempotency | None = None
) -> Job:
    """The new job, or the one that an earlier request with the same idempotency key made."""
    with database.writing_alone(f"jobs of {owner}") as session:
        if once and (job := _earlier(session, owner, once)):
            return job
        if quota and _unfinished(session, owner) >= quota:
            raise QuotaReached(quota)
        row = JobRow(
            id=uuid4().hex,
            owner=owner,
            turn=_next_turn(session, owner),
            idempotency_key=once and once.key,
            fingerprint=once and once.fingerprint,
            name=new.name,
            status="queued",
            stage="queued",
            created_at=Now(),
            options=new.options.model_dump(mode="json"),
            network=READBACK.dump_python(new.readback, mode="json"),
        )
        session.add(row)
        session.flush()
        session.add(NetworkRow(job_id=row.id, content=new.network))
        if new.webhook_url:
            session.add(WebhookRow(job_id=row.id, url=new.webhook_url))
        session.add_all(
            UploadRow(
                job_id=row.id, position=position, field=file.field, name=file.name, content=file.content
            )
            for position, file in enumerate(new.uploads)
        )
        # Left to happen during validation, a database error would come out as Pydantic's.
        session.flush()
        session.refresh(row)
        return Job.model_validate(row)


def earlier(database: Database, owner: str, once: Idempotency) -> Job | None:
    with database.reading() as session:
        return _earlier(session, owner, once)


def _earlier(session: Session, owner: str, once: Idempotency) -> Job | None:
    row = session.scalar(select(JobRow).where(JobRow.owner == owner, JobRow.idempotency_key == once.key))
    if row and row.fingerprint != once.fingerprint:
        raise KeyReused(row.id)
    return Job.model_validate(row) if row else None


def _unfinished(session: Session, owner: str) -> int:
    query = select(func.count()).where(JobRow.status.in_(UNFINISHED), JobRow.owner == owner)
    return session.execute(query).scalar_one()


def _next_turn(session: Session, owner: str) -> int:
    """The queue is served in rounds, with one job from each owner in a round."""
    queued = JobRow.status == "queued"
    current = session.scalar(select(func.min(JobRow.turn)).where(queued))
    own_last = session.scalar(select(func.max(JobRow.turn)).where(queued, JobRow.owner == owner))
    return (current or 0) if own_last is None else own_last + 1
