"""Feeds slots from Celery.

Its pool is of threads, because the computation is already in children of our own. Celery gets no signals:
the slots stop themselves, and a message that is lost meanwhile only delays a job until the next poll.
"""

from linkcast_app.processes.broker import TASK, celery_on
from linkcast_app.settings import Settings
from linkcast_worker.pool import SlotPool

RESTART_SECONDS = 1
TICK_SECONDS = 0.05


def consume(settings: Settings, pool: SlotPool) -> None:
    assert settings.broker_url
    celery = celery_on(settings.broker_url)
    celery.set_default()

    def run_jobs(job_id: str) -> None:
        # The table says whose turn it is, so a message that comes twice, late or out of order does no harm.
        pool.run_jobs()

    celery.task(name=TASK)(run_jobs)
    while not pool.stopping.is_set():
        controller = celery.WorkController(
            pool_cls="threads",
            concurrency=settings.slots,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        # Celery sees that a thread is free only when its loop wakes, which can otherwise take seconds.
        controller.timer.call_repeatedly(TICK_SECONDS, lambda: None)
        controller.start()
        pool.stopping.wait(RESTART_SECONDS)
