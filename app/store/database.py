"""Transactions, the same on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from zlib import crc32

from pydantic_core import to_json
from sqlalchemy import Engine, exc, func, select
from sqlalchemy.orm import Session

from linkcast_app.settings import Settings
from linkcast_app.store import postgresql, sqlite
from linkcast_schemas.errors import InputError

CONNECTIONS = 10


class StoreUnavailable(Exception):
    """The database cannot be used just now. The text is for the operator, not for users."""


class StoreFull(StoreUnavailable):
    pass


class Database:
    """Open a transaction with `reading()` or `writing()`, and keep it short: in SQLite it holds others up."""

    def __init__(self, settings: Settings) -> None:
        options = {
            "hide_parameters": True,
            "pool_size": CONNECTIONS,
            "max_overflow": 0,
            # PostgreSQL refuses the NaN that the standard encoder writes.
            "json_serializer": lambda value: to_json(value, inf_nan_mode="null").decode(),
        }
        self.is_postgresql = settings.database_url is not None
        self.engine = (
            postgresql.connect(settings.database_url, settings.lease_seconds, **options)
            if settings.database_url
            else sqlite.connect(settings.data_dir, **options)
        )
        self._writer = self.engine.execution_options(writes=True)

    def reading(self) -> AbstractContextManager[Session]:
        return _transaction(self.engine)

    def writing(self) -> AbstractContextManager[Session]:
        return _transaction(self._writer)

    @contextmanager
    def writing_alone(self, subject: str) -> Iterator[Session]:
        """Waits until no other process is writing about `subject`. SQLite only ever has one writer."""
        with self.writing() as session:
            if self.is_postgresql:
                session.execute(select(func.pg_advisory_xact_lock(crc32(subject.encode()))))
            yield session

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(select(1))

    def migrate(self) -> None:
        # Imported here because the worker starts sooner without Alembic.
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", str(files("linkcast_migrations")).replace("%", "%%"))
        try:
            with self.writing_alone("migrations") as session:
                config.attributes["connection"] = session.connection()
                command.upgrade(config, "head")
        except CommandError as error:
            raise InputError(f"The database is from a newer linkcast. Upgrade this one. ({error})") from None
        except (StoreUnavailable, exc.DBAPIError) as error:
            reason = " ".join(str(getattr(error, "orig", error)).split())
            raise InputError(f"The database cannot be opened: {reason}") from None


@contextmanager
def _transaction(engine: Engine) -> Iterator[Session]:
    try:
        with Session(engine, expire_on_commit=False) as session, session.begin():
            yield session
    except exc.TimeoutError as error:
        raise StoreUnavailable("every connection is busy") from error
    except exc.DBAPIError as error:
        if sqlite.is_full(error.orig) or postgresql.is_full(error.orig):
            raise StoreFull(str(error.orig)) from error
        if isinstance(error, exc.OperationalError) or error.connection_invalidated:
            raise StoreUnavailable(str(error.orig)) from error
        raise
