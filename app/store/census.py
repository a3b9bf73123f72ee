"""Counts over everyone's jobs, for the operator's metrics."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import func, select

from linkcast_app.schemas import Status
from linkcast_app.store.clock import Now
from linkcast_app.store.database import Database
from linkcast_app.store.tables import JobRow


@dataclass(frozen=True)
class Census:
    jobs: dict[Status, int]
    longest_wait_seconds: float


def take_census(database: Database) -> Census:
    with database.reading() as session:
        counts = session.execute(select(JobRow.status, func.count()).group_by(JobRow.status)).all()
        wait = session.scalar(select(Now() - func.min(JobRow.created_at)).where(JobRow.status == "queued"))
    return Census(dict.fromkeys(get_args(Status), 0) | dict(counts), wait or 0)
