"""The worker that `linkcast serve` runs beside itself.

The worker polls the table, so its pipes only save time: a line in says that a job is waiting, and a line
out names a job that has ended. When the pipe in closes, however that comes about, the worker stops.
"""

import asyncio
import logging
import os
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress

from linkcast_app.processes.system import APART, RUN_MODULE
from linkcast_app.settings import Settings

log = logging.getLogger(__name__)

WORKER = "linkcast_worker"
RESTART_SECONDS = 1
STOP_SECONDS = 10


class LocalWorker:
    def __init__(self, settings: Settings, on_ended: Callable[[str], None]) -> None:
        self._environment = os.environ | settings.as_environment()
        self._on_ended = on_ended
        self._doorbell: asyncio.StreamWriter | None = None

    @property
    def reachable(self) -> bool:
        return self._doorbell is not None and not self._doorbell.is_closing()

    def ring(self, job_id: str) -> None:
        if self._doorbell and self.reachable:
            self._doorbell.write(b"\n")

    async def keep_running(self) -> None:
        while True:
            process = await asyncio.create_subprocess_exec(
                *RUN_MODULE, WORKER, stdin=PIPE, stdout=PIPE, env=self._environment, **APART
            )
            assert process.stdout
            self._doorbell = process.stdin
            try:
                async for line in process.stdout:
                    self._on_ended(line.decode().strip())
            finally:
                await _stop(process)
            log.warning("The worker ended with status %s; starting another", process.returncode)
            await asyncio.sleep(RESTART_SECONDS)


async def _stop(process: Process) -> None:
    assert process.stdin
    process.stdin.close()
    try:
        await asyncio.wait_for(process.wait(), STOP_SECONDS)
    except TimeoutError:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
