"""Limits each owner's requests in this process: how often they come, and how many are open."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from time import monotonic

from linkcast_app.api.problems import TooManyRequests
from linkcast_app.settings import Settings


class RateLimit:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._paid_off_at: dict[str, float] = {}
        self._open: Counter[str] = Counter()

    @contextmanager
    def serving(self, owner: str) -> Iterator[None]:
        """A wait or a stream is one request, but asks the database every second for as long as it is open."""
        most = self._settings.quota("max_open_requests", owner)
        if most and self._open[owner] >= most:
            raise TooManyRequests(
                f"The limit is {most:,} open requests, waits and event streams included. "
                "To follow more jobs than that, use 'webhook_url' or GET /jobs.",
                {"Retry-After": "5"},
            )
        self._charge(owner)
        self._open[owner] += 1
        try:
            yield
        finally:
            self._open[owner] -= 1

    def _charge(self, owner: str) -> None:
        """A minute's worth may come at once, and then they must keep an even pace."""
        per_minute = self._settings.quota("max_requests_per_minute", owner)
        if per_minute is None:
            return
        now = monotonic()
        debt = max(self._paid_off_at.get(owner, now) - now, 0) + 60 / per_minute
        # The margin is for rounding, which would otherwise cost the last request of a burst.
        if debt > 60.001:
            wait = ceil(debt - 60)
            raise TooManyRequests(
                f"The limit is {per_minute:,} requests a minute. Try again in {wait} s. "
                "To follow a job without polling, send the header 'Prefer: wait=60'.",
                {"Retry-After": str(wait)},
            )
        self._paid_off_at[owner] = now + debt
