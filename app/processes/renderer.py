"""The process that draws a job's documents. It never touches the database."""

import logging
from multiprocessing.connection import Connection

from linkcast.results.graphml import graphml
from linkcast_app.logs import about
from linkcast_app.processes.messages import Document, RenderFailed
from linkcast_app.store.results import StoredResult

log = logging.getLogger(__name__)


def serve(api: Connection) -> None:
    while True:
        api.send(_document(*api.recv()))


def _document(stored: StoredResult, document: Document, predicted: int | None) -> bytes | RenderFailed:
    try:
        result = stored.open()
        if document == "network.graphml":
            return graphml(result, predicted)
        return result.report().encode() if document == "report.html" else result.bundle()
    except Exception:
        log.exception("Drawing %s failed", document, extra=about(stored.job.id))
        return RenderFailed("Drawing a document failed")
