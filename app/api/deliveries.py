"""Tells a portal that a job has ended, as the Standard Webhooks specification describes."""

import asyncio
import logging
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic_core import to_json
from standardwebhooks import Webhook

from linkcast_app.api.outbound import OutboundFailure, exchange, pause_asked, time_limit
from linkcast_app.logs import about
from linkcast_app.settings import Settings
from linkcast_app.store import webhooks
from linkcast_app.store.database import Database, StoreUnavailable
from linkcast_app.store.webhooks import Delivery

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
REPLY_SECONDS = 15
HOLD_SECONDS = 2 * REPLY_SECONDS
RETRY_SECONDS = (5, 30, 300, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24)))
JITTER = 0.2
# For each owner, so that one portal that hangs does not delay another's news.
AT_ONCE = 8
GONE = 410


async def keep_delivering(settings: Settings, database: Database) -> None:
    sending: dict[asyncio.Task[None], str] = {}
    async with asyncio.TaskGroup() as tasks:
        while True:
            delivery = None
            busy = frozenset(owner for owner, count in Counter(sending.values()).items() if count >= AT_ONCE)
            with _surviving():
                delivery = await asyncio.to_thread(webhooks.claim_due, database, HOLD_SECONDS, busy)
            if delivery:
                task = tasks.create_task(deliver(delivery, settings, database))
                sending[task] = delivery.owner
                task.add_done_callback(sending.pop)
            else:
                await asyncio.sleep(POLL_SECONDS)


async def deliver(delivery: Delivery, settings: Settings, database: Database) -> None:
    with _surviving():
        secret = await asyncio.to_thread(webhooks.secret_of, database, delivery.owner)
        try:
            status, pause = await _post(delivery, secret, settings)
            problem = None if 200 <= status < 300 else f"The site answered with status {status}."
        except OutboundFailure as failure:
            status, pause, problem = None, 0, str(failure)
        again = problem and status != GONE and delivery.number <= len(RETRY_SECONDS)
        # Jobs that ended together must not all come back together to a portal that they overwhelmed.
        spread = random.uniform(1, 1 + JITTER)
        retry_seconds = spread * max(RETRY_SECONDS[delivery.number - 1], pause) if again else None
        await asyncio.to_thread(webhooks.record, database, delivery, problem, retry_seconds)
        facts = about(delivery.job.id, tries=delivery.number)
        if problem:
            log.warning("Webhook %s: %s", "failed" if again else "abandoned", problem, extra=facts)
        else:
            log.info("Webhook delivered", extra=facts)


async def _post(delivery: Delivery, secret: str, settings: Settings) -> tuple[int, float]:
    """The status of the reply, and the pause that it asks for."""
    job, now = delivery.job, datetime.now(UTC)
    data = job.model_dump(include={"id", "name", "status", "error"})
    body = to_json({"type": f"job.{job.status}", "timestamp": job.finished_at, "data": data})
    # The same on every try, so that a portal can tell a repeat.
    message_id = f"msg_{job.id}"
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body),
    }
    async with time_limit(REPLY_SECONDS), exchange("POST", delivery.url, settings, headers, body) as reply:
        return reply.status_code, pause_asked(reply)


@contextmanager
def _surviving() -> Iterator[None]:
    """A webhook whose outcome was not recorded falls due again, so nothing here need end the loop."""
    try:
        yield
    except StoreUnavailable:
        # The sweeper logs it, and less often.
        pass
    except Exception:
        log.exception("Sending a webhook failed")
