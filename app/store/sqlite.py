"""Connecting to SQLite."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

BUSY_SECONDS = 30


def connect(folder: Path, **options: Any) -> Engine:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(
        URL.create("sqlite", database=str(folder / "linkcast.db")),
        # Left to itself the driver begins transactions late, and concurrent updates are lost.
        connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
        **options,
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    return engine


def is_full(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


def _configure(connection: sqlite3.Connection, record: object) -> None:
    # A rollback journal, because WAL can corrupt a database shared by processes before SQLite 3.51.3.
    for pragma in ("journal_mode=TRUNCATE", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that takes the write lock only after reading fails at once instead of waiting its turn.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
