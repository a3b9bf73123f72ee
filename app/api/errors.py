"""Turns whatever a request raises into a problem. Only the log sees an exception's own text."""

import errno
import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from linkcast_app.api import problems
from linkcast_app.store.admission import KeyReused, QuotaReached
from linkcast_app.store.batches import BatchNotFound
from linkcast_app.store.database import StoreFull, StoreUnavailable
from linkcast_app.store.jobs import JobNotFound
from linkcast_schemas.errors import InputError

log = logging.getLogger(__name__)

EXPECTED = (
    *(problems.Problem, InputError, RequestValidationError, HTTPException, ClientDisconnect),
    *(BatchNotFound, JobNotFound, KeyReused, QuotaReached, StoreUnavailable),
)
RETRY_LATER = {"Retry-After": "5"}


def answer_errors_as_problems(application: FastAPI) -> None:
    for kind in (*EXPECTED, Exception):
        application.add_exception_handler(kind, answer)


async def answer(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreUnavailable):
        log.warning("The database cannot be used: %s", error)
    if not isinstance(error, HTTPException):
        return _as_problem(error).response()
    title = HTTPStatus(error.status_code).phrase
    code = title.lower().replace(" ", "-")
    detail = f"{request.method} {request.scope['path']:.200}: {error.detail}. See /docs for the calls."
    return problems.problem_response(error.status_code, code, title, detail, error.headers)


def _as_problem(error: Exception) -> problems.Problem:
    match error:
        case problems.Problem():
            return error
        case InputError():
            return problems.UnusableInput(str(error))
        case ClientDisconnect():
            return problems.UnusableInput("The upload broke off.")
        case RequestValidationError():
            faults = (
                f"{each['loc'][-1]}={each.get('input')!r:.80}: {each['msg']}." for each in error.errors()
            )
            return problems.UnusableInput(" ".join(faults))
        case JobNotFound():
            return problems.NotFound("There is no such job. It may have been deleted; GET /jobs lists them.")
        case BatchNotFound():
            return problems.NotFound("There is no such batch. It may have been deleted; see GET /batches.")
        case KeyReused():
            return problems.IdempotencyKeyReused(
                f"This Idempotency-Key made {error} from a different request. Use a new one for each job."
            )
        case QuotaReached():
            return problems.TooManyJobs(
                f"This would pass your limit of {error} unfinished jobs. Wait for some to end, or cancel.",
                RETRY_LATER,
            )
        # A large upload passes through a temporary file.
        case StoreFull() | OSError(errno=errno.ENOSPC):
            return problems.StorageFull(
                "The service's disk is full, and nothing was changed. Free some space, or tell its operator."
            )
        case StoreUnavailable():
            return problems.Unavailable(
                "The service cannot reach its database. Try again soon; accepted jobs are safe.", RETRY_LATER
            )
    return problems.InternalError("The service could not answer. Its log has the details.")
