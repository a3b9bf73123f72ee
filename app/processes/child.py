"""A child interpreter that stays warm, can be killed at any moment and ends with its parent.

It is started afresh, never forked: Polars and LightGBM hang in a fork of a process that has used them.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import psutil

from linkcast_app.logs import start_logging
from linkcast_app.settings import Settings

NICENESS = 10


class ChildDied(Exception):
    pass


class Child:
    """Runs `serve(connection)` of the named module."""

    def __init__(self, module: str) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                # Without -P, a user's own module in the current folder could shadow one that we import.
                [sys.executable, "-P", "-m", __name__, module, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=sys.stderr,
                pass_fds=[theirs.fileno()],
                # Not a session of its own: Linux shares time between sessions, whatever their priority.
                process_group=0,
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def resident_mb(self) -> float:
        try:
            return psutil.Process(self._process.pid).memory_info().rss / 2**20
        except psutil.NoSuchProcess:
            raise ChildDied from None

    def send(self, message: object) -> None:
        try:
            self._connection.send(message)
        except OSError:
            raise ChildDied from None

    def receive(self, timeout: float) -> object | None:
        """The next message, or None if there is none in time."""
        try:
            return self._connection.recv() if self._connection.poll(timeout) else None
        except (EOFError, OSError):
            raise ChildDied from None

    def kill(self) -> None:
        # Once a process has been waited for, its id may belong to a stranger.
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        with self._process:
            self._connection.close()


def _end_with_parent() -> None:
    # Nothing is ever written to this pipe, and the system closes it however the parent ends.
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # A service manager signals every process at once. Dying first would make a shutdown look like a crash.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # The threads of the libraries inherit this, so that requests are answered while every core computes.
    os.nice(NICENESS)
    start_logging(Settings())
    with suppress(EOFError, ConnectionError):
        import_module(sys.argv[1]).serve(Connection(int(sys.argv[2])))
