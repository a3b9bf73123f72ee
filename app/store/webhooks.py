"""Webhooks and their signing secrets.

A webhook is stored with its job and falls due when the job has ended, so no way of ending can miss it.
"""

import secrets
from base64 import b64encode
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from linkcast_app.store.database import Database, Now
from linkcast_app.store.tables import JobRow, SecretRow, WebhookRow
from linkcast_schemas.jobs import UNFINISHED, Job, Webhook

_PENDING = WebhookRow.due_at.is_not(None)


@dataclass(frozen=True)
class Delivery:
    job: Job
    owner: str
    url: str
    number: int
    """Which try this is, from 1."""


def find(database: Database, job_id: str) -> Webhook | None:
    with database.reading() as session:
        row = session.get(WebhookRow, job_id)
    return Webhook.model_validate(row) if row else None


def claim_due(database: Database, hold_seconds: float, busy_owners: frozenset[str]) -> Delivery | None:
    """Others leave the webhook alone for a while. If this process dies, it falls due again by itself."""
    due = (
        select(JobRow, WebhookRow)
        .join(WebhookRow)
        .where(WebhookRow.due_at <= Now(), JobRow.status.not_in(UNFINISHED), JobRow.owner.not_in(busy_owners))
        .order_by(WebhookRow.due_at, JobRow.finished_at)
        .limit(1)
    )
    while True:
        with database.reading() as session:
            found = session.execute(due).first()
        if found is None:
            return None
        job, hook = found
        with database.writing() as session:
            if _write(session, job.id, hook.tries, tries=hook.tries + 1, due_at=Now() + hold_seconds):
                return Delivery(Job.model_validate(job), job.owner, hook.url, hook.tries + 1)


def record(database: Database, delivery: Delivery, problem: str | None, retry_seconds: float | None) -> None:
    due_at = None if retry_seconds is None else Now() + retry_seconds
    with database.writing() as session:
        _write(session, delivery.job.id, delivery.number, problem=problem, due_at=due_at)


def secret_of(database: Database, owner: str) -> str:
    """Made when it is first needed. Signing needs the secret itself, so it cannot be stored as a hash."""
    with database.writing_alone(f"secret of {owner}") as session:
        row = session.get(SecretRow, owner)
        if row is None:
            row = SecretRow(owner=owner, secret=_new_secret())
            session.add(row)
        return row.secret


def forget_secret(session: Session, owner: str) -> None:
    """Another takes its place at once, or a restore would fill the gap with the old one."""
    session.merge(SecretRow(owner=owner, secret=_new_secret()))


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def abandon_all(session: Session, owner: str, reason: str) -> None:
    owned = WebhookRow.job_id.in_(select(JobRow.id).where(JobRow.owner == owner))
    session.execute(update(WebhookRow).where(owned, _PENDING).values(due_at=None, problem=reason))


def _write(session: Session, job_id: str, latest_try: int, /, **values: object) -> bool:
    current = update(WebhookRow).where(WebhookRow.job_id == job_id, WebhookRow.tries == latest_try, _PENDING)
    return session.scalar(current.values(values).returning(WebhookRow.job_id)) is not None
