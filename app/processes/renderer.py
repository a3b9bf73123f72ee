"""The process that draws the documents of jobs and batches. It never touches the database."""

import logging

import polars as pl

from linkcast.results.graphml import graphml
from linkcast.results.tables import EVALUATION, evaluation_table
from linkcast.study.documents import study_bundle, study_report
from linkcast_app.logs import about
from linkcast_app.processes.child import Parent
from linkcast_app.processes.messages import Document, RenderFailed
from linkcast_app.store.results import StoredResult, StoredStudy

log = logging.getLogger(__name__)


def serve(api: Parent) -> None:
    while True:
        api.send(_document(*api.receive()))


def _document(
    stored: StoredResult | StoredStudy, document: Document, predicted: int | None
) -> bytes | RenderFailed:
    try:
        return (
            _of_study(stored, document)
            if isinstance(stored, StoredStudy)
            else _of_job(stored, document, predicted)
        )
    except Exception:
        of = stored.batch if isinstance(stored, StoredStudy) else stored.job
        log.exception("Drawing %s failed", document, extra=about(of.id))
        return RenderFailed("Drawing a document failed")


def _of_job(stored: StoredResult, document: Document, predicted: int | None) -> bytes:
    result = stored.open()
    if document == "network.graphml":
        return graphml(result, predicted)
    return result.report().encode() if document == "report.html" else result.bundle()


def _of_study(stored: StoredStudy, document: Document) -> bytes:
    batch, tests = stored.batch, stored.tests.items()
    assert batch.study
    if document == "report.html":
        return study_report(batch, batch.study)
    evaluations = {job: evaluation_table(EVALUATION.validate_json(report)) for job, (report, _) in tests}
    folds = {job: pl.read_parquet(hidden) for job, (_, hidden) in tests if hidden}
    return study_bundle(batch, batch.study, evaluations, folds)
