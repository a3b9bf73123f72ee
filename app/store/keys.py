"""API keys. Only a hash is kept; a key holds 256 random bits, so a fast hash is enough."""

import re
import secrets
from collections.abc import Sequence
from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.orm import Session

from linkcast_app.store import jobs, webhooks
from linkcast_app.store.database import Database, Now
from linkcast_app.store.tables import JobRow, KeyRow
from linkcast_schemas.errors import InputError


def create(database: Database, name: str, replace: bool = False) -> str:
    """The new key, which cannot be had again. With `replace` it takes over the name's jobs."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError("A key's name is up to 64 letters, digits and . _ @ -, such as field-team.")
    key = f"lc_{secrets.token_urlsafe(32)}"
    with database.writing_alone("keys") as session:
        if session.get(KeyRow, name) and not replace:
            raise InputError(f"The name {name!r} is taken. --replace gives it a new key, and keeps its jobs.")
        session.merge(KeyRow(name=name, digest=_digest(key), created_at=Now(), revoked_at=None))
        # Whoever held the old key could read the old secret.
        webhooks.forget_secret(session, name)
    return key


def revoke(database: Database, name: str) -> int:
    """Also cancels the key's unfinished jobs, whose results nobody could fetch. Returns their number."""
    with database.clearing(name) as session:
        row = session.get(KeyRow, name)
        if row is None:
            raise InputError(f"There is no key named {name!r:.80}. `linkcast keys list` shows the names.")
        row.revoked_at = row.revoked_at or Now()
        return end_work(session, name)


def end_work(session: Session, name: str) -> int:
    webhooks.abandon_all(session, name, "The key was revoked.")
    return len(jobs.cancel_where(session, JobRow.owner == name))


def every(database: Database) -> Sequence[KeyRow]:
    with database.reading() as session:
        return session.scalars(select(KeyRow).order_by(KeyRow.name)).all()


def owner_of(database: Database, key: str) -> str | None:
    with database.reading() as session:
        return session.scalar(
            select(KeyRow.name).where(KeyRow.digest == _digest(key), KeyRow.revoked_at.is_(None))
        )


def _digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()
