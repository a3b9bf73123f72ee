"""Requests that ride out a restart of the service. Every call that the client makes is safe to repeat."""

import re
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

import httpx

from linkcast_client.errors import Refused, ServiceError, Unreachable
from linkcast_schemas.errors import InputError

Outcome = TypeVar("Outcome")

PASSING = (429, 502, 503, 504)
PAUSE_SECONDS = 1
# A submission is answered only once its files have been fetched and read.
TIMEOUT = httpx.Timeout(600, connect=10)
THIS_MACHINE = {f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")}


class Connection:
    def __init__(self, url: str, key: str | None, patience: float) -> None:
        if not re.fullmatch(r"https?://[\w.\[\]:-]+/?", url):
            raise InputError("The service's address must look like https://linkcast.lab.example.")
        if key and not re.fullmatch("[!-~]+", key):
            raise InputError("The key holds a space or another character that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            # The mounts keep a proxy that is set in the environment away from a service on loopback.
            self._http = httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT, mounts=THIS_MACHINE)
        except httpx.InvalidURL as error:
            raise InputError(f"The service's address cannot be used. {error}.") from None
        self._url, self._patience, self._has_answered = url, patience, False

    def close(self) -> None:
        self._http.close()

    def call(self, use: Callable[[httpx.Response], Outcome], method: str, path: str, **parts: Any) -> Outcome:
        """What `use` makes of the reply. It is called afresh if the reply breaks off."""
        deadline = None
        while True:
            failure: ServiceError
            pause = PAUSE_SECONDS
            try:
                request = self._http.build_request(method, path, **parts)
                with closing(self._http.send(request, stream=True)) as reply:
                    self._has_answered = True
                    if reply.is_success:
                        return use(reply)
                    failure = self._refusal(reply)
                if reply.status_code not in PASSING:
                    raise failure
                if (asked := reply.headers.get("retry-after", "")).isdecimal():
                    pause = int(asked)
            except httpx.TransportError as error:
                failure = Unreachable(f"The service at {self._url} does not answer ({error}).")
                # A mistyped address should fail at once.
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not self._has_answered:
                    raise failure from None
            deadline = deadline or time.monotonic() + self._patience
            if time.monotonic() + pause > deadline:
                raise failure
            time.sleep(pause)

    def _refusal(self, reply: httpx.Response) -> ServiceError:
        if reply.headers.get("content-type") != "application/problem+json":
            moved = f" It points to {reply.headers['location']}." if reply.has_redirect_location else ""
            return Unreachable(
                f"{self._url} answered with status {reply.status_code}, not as linkcast.{moved}"
            )
        reply.read()
        problem = reply.json()
        return Refused(problem["detail"], reply.status_code, problem["type"].rpartition(":")[2])
