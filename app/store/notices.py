"""Tells every API process on PostgreSQL that a job has ended, so that `Prefer: wait` answers at once."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import func, select

from linkcast_app.store.database import Database, StoreUnavailable

CHANNEL = "linkcast_endings"
RECONNECT_SECONDS = 1


def send(database: Database, job_id: str) -> None:
    # Waiting requests also poll, so a notice may be lost.
    with suppress(StoreUnavailable), database.writing() as session:
        session.execute(select(func.pg_notify(CHANNEL, job_id)))


async def listen(database: Database, on_notice: Callable[[str], None]) -> None:
    # Imported here so that a service on SQLite does not wait for it.
    import psycopg

    _, parameters = database.engine.dialect.create_connect_args(database.engine.url)
    while True:
        with suppress(psycopg.Error):
            async with await psycopg.AsyncConnection.connect(**parameters, autocommit=True) as connection:
                await connection.execute(f"LISTEN {CHANNEL}")
                async for notice in connection.notifies():
                    on_notice(notice.payload)
        await asyncio.sleep(RECONNECT_SECONDS)
