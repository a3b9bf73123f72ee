"""Whether a shared service has a worker. Each holds a lease on its row, as it does on a job."""

from sqlalchemy import delete, exists, select

from linkcast_app.store.database import Database, Now
from linkcast_app.store.tables import WorkerRow


def renew(database: Database, worker_id: str, lease_seconds: float) -> None:
    with database.writing() as session:
        session.merge(WorkerRow(id=worker_id, lease_until=Now() + lease_seconds))


def leave(database: Database, worker_id: str) -> None:
    """Takes along the rows of workers that were killed."""
    with database.writing() as session:
        session.execute(
            delete(WorkerRow).where((WorkerRow.id == worker_id) | (WorkerRow.lease_until < Now()))
        )


def any_present(database: Database) -> bool:
    with database.reading() as session:
        return session.execute(select(exists().where(WorkerRow.lease_until > Now()))).scalar_one()
