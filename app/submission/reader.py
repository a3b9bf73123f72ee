"""The process that reads uploads and does other slow sums, so that the API's event loop only waits."""

import logging
from multiprocessing.connection import Connection

import polars as pl

from linkcast.fieldwork.verification import verify
from linkcast.network.storage import load_network
from linkcast_app.schemas import Predictor, PredictorList
from linkcast_app.submission import messages
from linkcast_app.submission.decoding import decode_observations
from linkcast_app.submission.inspection import inspected, links_as_csv
from linkcast_app.submission.json_body import take_addresses
from linkcast_app.submission.pool import UNREADABLE, failure_of
from linkcast_app.submission.preparing import Lacking, prepare, read_only
from linkcast_schemas.errors import InputError

log = logging.getLogger(__name__)


def serve(api: Connection) -> None:
    while True:
        api.send(_answer(api.recv()))


def _answer(request: messages.Request) -> object:
    try:
        return _work(request)
    except Lacking as lack:
        return lack.wanted
    except InputError as error:
        return InputError(str(error))
    except Exception:
        log.exception("A reader could not answer %s", type(request).__name__)
        return failure_of(request, UNREADABLE)


def _work(request: messages.Request) -> object:
    # The numeric stack is imported only when it is needed, which spares a reader seconds at its start.
    match request:
        case messages.Inspect():
            reading, options = read_only(request)
            return links_as_csv(reading.network) if request.as_csv else inspected(reading, options)
        case messages.Submit():
            return prepare(request)
        case messages.TakeAddresses():
            return take_addresses(request.body)
        case messages.Verify():
            network, ranking = load_network(request.network), pl.read_parquet(request.ranking)
            later, given = decode_observations(request.body)
            return verify(network, request.options, ranking, request.candidates, later, given)
        case messages.Summarise():
            from linkcast.study.summary import study

            return study(request.networks)
        case messages.ListPredictors():
            from linkcast.catalogue import catalogue

            return PredictorList(items=[Predictor.model_validate(entry) for entry in catalogue()])
