"""Every error is an RFC 9457 problem, declared once for the reply and for OpenAPI."""

from collections.abc import Mapping
from typing import Any, ClassVar

from fastapi import Response
from pydantic import BaseModel, Field

MEDIA_TYPE = "application/problem+json"


class ProblemBody(BaseModel):
    type: str = Field(description="Stable, for programs.")
    title: str
    status: int
    detail: str = Field(description="What went wrong and what settles it, for people.")


class Problem(Exception):
    status: ClassVar[int]
    code: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.headers = headers

    def response(self) -> Response:
        return problem_response(self.status, self.code, self.title, str(self), self.headers)


class Unauthorized(Problem):
    status, code, title = 401, "unauthorized", "A valid key is needed"


class ForeignRequest(Problem):
    status, code, title = 403, "foreign-request", "The request comes from another site"


class NotFound(Problem):
    status, code, title = 404, "not-found", "Not found"


class NotFinished(Problem):
    status, code, title = 409, "not-finished", "The job has not finished"


class NoResult(Problem):
    status, code, title = 409, "no-result", "The job ended without a result"


class AlreadyFinished(Problem):
    status, code, title = 409, "already-finished", "The job has already ended"


class TooLarge(Problem):
    status, code, title = 413, "too-large", "The request is too large"


class UnsupportedBody(Problem):
    status, code, title = 415, "unsupported-body", "The body is neither a form nor JSON"


class UnusableInput(Problem):
    status, code, title = 422, "unusable-input", "The input cannot be used"


class IdempotencyKeyReused(Problem):
    status, code, title = 422, "idempotency-key-reused", "The Idempotency-Key belongs to another request"


class TooManyRequests(Problem):
    status, code, title = 429, "too-many-requests", "Too many requests"


class TooManyJobs(Problem):
    status, code, title = 429, "too-many-jobs", "Too many unfinished jobs"


class InternalError(Problem):
    status, code, title = 500, "internal-error", "The service failed"


class Unavailable(Problem):
    status, code, title = 503, "unavailable", "The database cannot be reached"


class StorageFull(Problem):
    status, code, title = 507, "storage-full", "The service's disk is full"


def documented(*problems: type[Problem]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`. Any route may be given a parameter that it cannot use."""
    listed: list[type[Problem]] = [*problems, UnusableInput]
    return {
        status: {
            "description": " ".join(
                f"{each.title} (`{each.code}`)." for each in listed if each.status == status
            ),
            "content": {MEDIA_TYPE: {"schema": ProblemBody.model_json_schema()}},
        }
        for status in sorted({problem.status for problem in listed})
    }


def problem_response(
    status: int, code: str, title: str, detail: str, headers: Mapping[str, str] | None
) -> Response:
    body = ProblemBody(type=f"urn:linkcast:problem:{code}", title=title, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)
