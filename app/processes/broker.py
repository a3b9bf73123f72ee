"""Tells Celery's workers that a job is waiting. The job's row is the truth; a message is only a doorbell."""

import asyncio
import logging
import os
from contextlib import suppress

from celery import Celery

log = logging.getLogger(__name__)

TASK = "linkcast.run_jobs"
QUEUE = "linkcast"
SOCKET_SECONDS = 2
PROBE_SECONDS = 2


def celery_on(broker_url: str) -> Celery:
    # Celery puts these above any setting, and they may be meant for the portal next door.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    if broker_url.startswith("rediss:"):
        # In the address, because any TLS option there displaces all that are set elsewhere.
        broker_url += ("&" if "?" in broker_url else "?") + "ssl_cert_reqs=required&ssl_check_hostname=true"
    celery = Celery("linkcast", broker=broker_url, set_as_current=False)
    celery.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # Leases bring lost jobs back. Late acknowledgement would also, without limit and twice at once.
        task_acks_late=False,
        task_publish_retry=False,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_timeout": SOCKET_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,
        },
    )
    return celery


class RemoteWorkers:
    """Publishes in the background, so that no request waits for Redis."""

    def __init__(self, broker_url: str) -> None:
        self.reachable = True
        self._celery = celery_on(broker_url)
        self._unsent: list[str] = []
        self._rung = asyncio.Event()

    def ring(self, job_id: str) -> None:
        self._unsent.append(job_id)
        self._rung.set()

    async def keep_running(self) -> None:
        while True:
            self._rung.clear()
            job_ids, self._unsent = self._unsent, []
            try:
                await asyncio.to_thread(self._publish if job_ids else self._probe, *job_ids)
                self.reachable = True
            except Exception as error:
                if self.reachable:
                    log.warning("Redis cannot be reached, so workers find jobs by polling: %s", error)
                self.reachable = False
            with suppress(TimeoutError):
                async with asyncio.timeout(PROBE_SECONDS):
                    await self._rung.wait()

    def _publish(self, *job_ids: str) -> None:
        for job_id in job_ids:
            self._celery.send_task(TASK, [job_id])

    def _probe(self) -> None:
        with self._celery.connection_for_write() as connection:
            connection.default_channel.client.ping()
