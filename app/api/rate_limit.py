"""Limits each owner's requests in this process: a minute's worth at once, then at an even pace."""

from math import ceil
from time import monotonic

from app.api.problems import TooManyRequests
from app.settings import Settings


class RateLimit:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._paid_off_at: dict[str, float] = {}

    def charge(self, owner: str) -> None:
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
