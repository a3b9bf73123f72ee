"""Replies that are used as they arrive."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

import httpx

from linkcast_client.replies import Progress


def save(reply: httpx.Response, path: Path) -> Path:
    """A download that breaks off leaves nothing that could pass for the whole ranking."""
    partial = path.with_name(f".{uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            file.writelines(reply.iter_bytes())
        return partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def relay_progress(reply: httpx.Response, progress: Callable[[float, str], None]) -> bool:
    """Whether the events went on to the job's end, and were not interrupted."""
    event = None
    for line in reply.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            event = value
        elif field == "data" and event == "progress":
            told = Progress.model_validate_json(value)
            progress(told.fraction, told.stage)
    return event in ("end", "deleted")
