"""The process that draws a job's documents. It never touches the database."""

import logging
from multiprocessing.connection import Connection

import polars as pl

from linkcast.network.storage import load_network
from linkcast_app.logs import about
from linkcast_app.publishing.bundle import bundle_zip
from linkcast_app.publishing.dossier import Dossier, Origin
from linkcast_app.publishing.figures import draw_figures
from linkcast_app.publishing.graphml import graphml
from linkcast_app.publishing.press import NotDrawn, Order
from linkcast_app.publishing.report import report_html
from linkcast_app.store.results import StoredJob

log = logging.getLogger(__name__)


def serve(api: Connection) -> None:
    while True:
        api.send(_document(api.recv()))


def _document(order: Order) -> bytes | NotDrawn:
    try:
        dossier = _opened(order.job)
        if order.document == "network.graphml":
            return graphml(dossier, order.predicted)
        return (report_html if order.document == "report.html" else bundle_zip)(
            dossier, draw_figures(dossier)
        )
    except Exception:
        log.exception("Drawing %s failed", order.document, extra=about(order.job.job.id))
        return NotDrawn()


def _opened(stored: StoredJob) -> Dossier:
    job = stored.job
    assert job.result
    assert job.finished_at
    return Dossier(
        name=job.name,
        options=job.options,
        readback=job.network,
        network=load_network(stored.network),
        links=pl.concat(map(pl.read_parquet, stored.ranking)),
        reasons=stored.reasons,
        candidates=job.result.candidates,
        evaluation=stored.evaluation,
        importances=stored.importances,
        versions=stored.versions,
        finished_at=job.finished_at,
        uploads=stored.uploads,
        origin=Origin(job.id, job.after, job.batch, tuple(job.references)),
    )
