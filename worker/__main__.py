"""The worker as `linkcast serve` runs it. `app.local_worker` holds the other ends of its pipes."""

import os
import signal
import sys
from contextlib import suppress
from threading import Thread

from app.logs import start_logging
from app.settings import Settings
from worker.polling import PollingWorker


def main() -> None:
    start_logging()
    worker = PollingWorker(Settings(), _announce)
    signal.signal(signal.SIGTERM, lambda *_: worker.stop())
    Thread(target=_listen, args=[worker], daemon=True).start()
    worker.run()


def _listen(worker: PollingWorker) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        worker.ring()
    worker.stop()


def _announce(job_id: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{job_id}\n".encode())


if __name__ == "__main__":
    main()
