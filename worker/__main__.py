"""The worker program: `linkcast worker` with a broker, and `linkcast serve`'s own without one."""

import logging
import signal
from contextlib import nullcontext
from functools import partial
from threading import Thread

from app.logs import start_logging
from app.settings import Settings
from app.store import notices
from app.store.database import Database
from worker import local
from worker.pool import SlotPool

log = logging.getLogger("worker")


def main() -> None:
    settings = Settings()
    start_logging(settings)
    database = Database(settings)
    if settings.broker_url:
        from worker.consumer import consume

        pool = SlotPool(settings, database, partial(notices.send, database))
        doorbell = partial(consume, settings, pool)
    else:
        pool = SlotPool(settings, database, local.announce)
        doorbell = partial(local.listen, pool)
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        # From a thread, because a handler can interrupt another that holds the lock of the same event.
        signal.signal(stop_signal, lambda *_: Thread(target=pool.stop).start())
    with nullcontext() if database.is_postgresql else local.present_in(settings.data_dir, database):
        Thread(target=doorbell, daemon=True).start()
        log.info("Worker started")
        pool.run()
    log.info("Worker stopped")


if __name__ == "__main__":
    main()
