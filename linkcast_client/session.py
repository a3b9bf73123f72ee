"""Turns calls into typed answers."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from linkcast_client.connection import Connection
from linkcast_client.errors import Unreachable
from linkcast_client.replies import Page

Answer = TypeVar("Answer")

LOCAL_SERVICE = "http://127.0.0.1:8000"

_adapter: Any = cache(TypeAdapter)


class Session:
    def __init__(self, url: str | None = None, key: str | None = None, patience: float = 120) -> None:
        self.url = url or os.environ.get("LINKCAST_URL") or LOCAL_SERVICE
        self._connection = Connection(self.url, key or os.environ.get("LINKCAST_KEY"), patience)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _bytes(self, method: str, path: str, **parts: Any) -> bytes:
        return self._connection.call(lambda reply: reply.read(), method, path, **parts)

    def _ask(self, kind: type[Answer], method: str, path: str, **parts: Any) -> Answer:
        try:
            answer: Answer = _adapter(kind).validate_json(self._bytes(method, path, **parts))
        except ValidationError as error:
            raise Unreachable(f"{self.url} did not answer as this version of linkcast does.") from error
        return answer

    def _get(self, kind: type[Answer], path: str, **query: str | int | None) -> Answer:
        given = {name: value for name, value in query.items() if value is not None}
        return self._ask(kind, "GET", path, params=given)

    def _every(self, kind: type[Answer], path: str, **query: str | None) -> Iterator[Answer]:
        cursor = None
        while True:
            page = self._get(Page[kind], path, cursor=cursor, **query)  # type: ignore[valid-type]
            yield from page.items
            if (cursor := page.next) is None:
                return

    def _delete(self, path: str) -> None:
        self._bytes("DELETE", path)
