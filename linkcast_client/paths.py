"""An id is checked before it becomes part of a path, where "" or "../x" would make another call of it."""

import re

from linkcast_schemas.errors import InputError


def job_path(job_id: str) -> str:
    return f"/jobs/{_checked(job_id, 'job')}"


def batch_path(batch_id: str) -> str:
    return f"/batches/{_checked(batch_id, 'batch')}"


def _checked(given: str, kind: str) -> str:
    if not re.fullmatch("[0-9a-f]{32}", given):
        raise InputError(f"{given!r:.80} is not a {kind}'s id, which is 32 letters and digits.")
    return given
