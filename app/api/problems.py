"""Every error is an RFC 9457 problem, declared once for the reply and for OpenAPI."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, ClassVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.store.jobs import JobNotFound
from linkcast.errors import InputError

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
        return _response(self.status, self.code, self.title, str(self), self.headers)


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


class InternalError(Problem):
    status, code, title = 500, "internal-error", "The service failed"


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


def answer_errors_as_problems(application: FastAPI) -> None:
    expected = (Problem, InputError, JobNotFound, RequestValidationError, HTTPException, ClientDisconnect)
    for kind in (*expected, Exception):
        application.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case Problem():
            return error.response()
        case InputError():
            return UnusableInput(str(error)).response()
        case ClientDisconnect():
            return UnusableInput("The upload broke off.").response()
        case JobNotFound():
            return NotFound(
                "There is no such job. It may have been deleted; GET /jobs lists them."
            ).response()
        case RequestValidationError():
            faults = (
                f"{each['loc'][-1]}={each.get('input')!r:.80}: {each['msg']}." for each in error.errors()
            )
            return UnusableInput(" ".join(faults)).response()
        case HTTPException():
            title = HTTPStatus(error.status_code).phrase
            detail = f"{request.method} {request.url.path:.200}: {error.detail}. See /docs for the calls."
            return _response(error.status_code, title.lower().replace(" ", "-"), title, detail, error.headers)
    return InternalError("The service could not answer. Its log has the details.").response()


def _response(status: int, code: str, title: str, detail: str, headers: Mapping[str, str] | None) -> Response:
    body = ProblemBody(type=f"urn:linkcast:problem:{code}", title=title, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)
