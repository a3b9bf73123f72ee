"""Connections and transactions. All that is peculiar to SQLite is here and in `clock`."""

import sqlite3
from importlib.resources import files

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.orm import sessionmaker

from app.settings import Settings

BUSY_SECONDS = 30


class Database:
    """Open a transaction with `reading()` or `writing()`, and keep it short: readers hold writers up."""

    def __init__(self, settings: Settings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = create_engine(
            URL.create("sqlite", database=str(settings.data_dir / "linkcast.db")),
            # Left to itself the driver begins transactions late, and concurrent updates are lost.
            connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        writer = self.engine.execution_options(writes=True)
        self.reading = sessionmaker(self.engine, expire_on_commit=False).begin
        self.writing = sessionmaker(writer, expire_on_commit=False).begin

    def migrate(self) -> None:
        # Imported here because workers never migrate, and start sooner without Alembic.
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
        with self.writing() as session:
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, record: object) -> None:
    # A rollback journal, because WAL can corrupt a database shared by processes before SQLite 3.51.3.
    for pragma in ("journal_mode=TRUNCATE", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that takes the write lock only after reading fails at once instead of waiting its turn.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
