"""The process that reads uploads, so that the API's event loop only waits."""

import logging
from multiprocessing.connection import Connection

from app.schemas import Predictor, PredictorList
from app.submission.form import decode_form
from app.submission.inspection import inspected, links_as_csv
from app.submission.json_body import decode_json, take_addresses
from app.submission.messages import FormBody, Inspect, JsonBody, ListPredictors, NewJob, TakeAddresses
from app.submission.pool import UNREADABLE
from linkcast.errors import InputError
from linkcast.feasibility import require_learnable
from linkcast.options import Options
from linkcast.reading import ReadBack, read
from linkcast.storage import dump_network

log = logging.getLogger(__name__)


def serve(api: Connection) -> None:
    while True:
        request = api.recv()
        api.send(_predictors() if isinstance(request, ListPredictors) else _answer(request))


def _predictors() -> PredictorList:
    from linkcast.catalogue import catalogue

    return PredictorList(items=[Predictor.model_validate(entry) for entry in catalogue()])


def _answer(request: FormBody | JsonBody | Inspect | TakeAddresses) -> object:
    try:
        if isinstance(request, TakeAddresses):
            return take_addresses(request.body)
        return _inspect(request) if isinstance(request, Inspect) else _prepare(request)
    except InputError as error:
        return InputError(str(error))
    except Exception:
        log.exception("Reading an upload failed")
        return InputError(UNREADABLE)


def _inspect(request: Inspect) -> ReadBack | bytes:
    body = request.body
    inputs, options, _ = decode_form(body) if isinstance(body, FormBody) else decode_json(body)
    reading = read(inputs, options)
    return links_as_csv(reading.network) if request.as_csv else inspected(reading, options)


def _prepare(body: FormBody | JsonBody) -> NewJob:
    inputs, fields, uploads = decode_form(body) if isinstance(body, FormBody) else decode_json(body)
    options = Options.model_validate(fields.model_dump(include=set(Options.model_fields), exclude_unset=True))
    reading = read(inputs, options)
    require_learnable(reading.network, options)
    return NewJob(fields.name or "network", options, reading.readback, dump_network(reading.network), uploads)
