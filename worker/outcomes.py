"""Records how an attempt ended, and keeps trying while the database is away."""

import logging
from threading import Event
from typing import TypeAlias

from linkcast_app.child import ChildDied
from linkcast_app.logs import about
from linkcast_app.schemas import Failure
from linkcast_app.store import attempts
from linkcast_app.store.attempts import Attempt
from linkcast_app.store.database import Database, StoreFull, StoreUnavailable
from linkcast_app.store.results import PackedResult

log = logging.getLogger(__name__)

Outcome: TypeAlias = PackedResult | Failure | ChildDied | None
"""None if the worker is stopping, or the job is no longer this attempt's."""

RETRY_SECONDS = 0.5
NO_ROOM = Failure(
    code="storage-full",
    message="The service's disk had no room for the result. Send the job again when space has been freed, "
    "or with a lower 'top'.",
)


def record(database: Database, attempt: Attempt, outcome: Outcome, stopping: Event) -> None:
    facts = about(attempt.job_id, attempt=attempt.number)
    warned = False
    while True:
        try:
            level, news = _write(database, attempt, outcome)
            return log.log(level, news, extra=facts)
        except StoreUnavailable as error:
            if not warned:
                log.warning("The outcome waits for the database: %s", error, extra=facts)
            warned = True
        if stopping.wait(RETRY_SECONDS):
            return None


def _write(database: Database, attempt: Attempt, outcome: Outcome) -> tuple[int, str]:
    match outcome:
        case PackedResult():
            try:
                if attempts.succeed(database, attempt, outcome):
                    return logging.INFO, "Job succeeded"
            except StoreFull:
                return _write(database, attempt, NO_ROOM)
        case Failure():
            if attempts.fail(database, attempt, outcome):
                return logging.WARNING, f"Job failed: {outcome.code}"
        case ChildDied():
            if attempts.record_crash(database, attempt):
                return logging.ERROR, "The computation crashed"
        case None:
            if attempts.release(database, attempt):
                return logging.INFO, "Job returned to the queue"
    return logging.INFO, "Attempt dropped: the job was cancelled, deleted or taken back"
