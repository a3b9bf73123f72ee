"""Room on SQLite's disk: a reserve that lets a deletion through when it is full, and giving pages back."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Engine, exc

RESERVE_BYTES = 8 * 2**20
PAGES_AT_ONCE = 512
INCREMENTAL = 2


class Space:
    def __init__(self, folder: Path, engine: Engine) -> None:
        self._folder, self._engine, self._reserve = folder, engine, folder / "reserve"
        self._one_at_a_time = threading.Lock()

    @property
    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free

    def prepare(self) -> None:
        """A file must be rewritten once before it can shrink. Without room for that, the next start tries."""
        with self.reserve_at_hand(), suppress(sqlite3.OperationalError), self._connection() as connection:
            if connection.execute("PRAGMA auto_vacuum").fetchall() != [(INCREMENTAL,)]:
                connection.executescript(f"PRAGMA auto_vacuum={INCREMENTAL}; VACUUM")

    @contextmanager
    def reserve_at_hand(self) -> Iterator[None]:
        """Even a deletion needs room, for its journal."""
        with self._one_at_a_time:
            if self.free_bytes < RESERVE_BYTES:
                self._reserve.unlink(missing_ok=True)
            try:
                yield
            finally:
                with suppress(OSError), self._reserve.open("ab") as reserve:
                    # Zeros would take no room on a disk that compresses.
                    reserve.write(os.urandom(max(0, RESERVE_BYTES - reserve.tell())))

    def shrink(self) -> None:
        """In steps, each of which needs little journal and holds others up briefly. What is left waits."""
        with suppress(sqlite3.OperationalError, exc.TimeoutError):
            while self._can_shrink():
                with self.reserve_at_hand(), self._connection() as connection:
                    # `execute` would stop after the first page.
                    connection.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")

    def _can_shrink(self) -> bool:
        with self._connection() as connection:
            asked = ("auto_vacuum", "freelist_count")
            return all(connection.execute(f"PRAGMA {name}").fetchall() != [(0,)] for name in asked)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(self._engine.raw_connection()) as pooled:
            assert isinstance(pooled.driver_connection, sqlite3.Connection)
            yield pooled.driver_connection
