"""A result in the form in which it is stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from sqlalchemy import select

from linkcast.contributions import Contributions
from linkcast.result import Result
from linkcast_app.exports import EVALUATION, IMPORTANCES
from linkcast_app.schemas import Job, ResultSummary
from linkcast_app.store import ranking
from linkcast_app.store.database import Database
from linkcast_app.store.jobs import JobNotFound, find, stored_network
from linkcast_app.store.tables import Base, RankingChunkRow, ReportRow, UploadRow
from linkcast_app.submission.messages import Upload
from linkcast_app.versions import versions
from linkcast_schemas.evaluation import Evaluation, Importances

EXPLAINED = 1_000
"""How many of the best pairs have their contributions in a bundle."""


@dataclass(frozen=True)
class PackedResult:
    """Encoded ahead of the transaction that saves it, which then holds its lock only to write."""

    summary: ResultSummary
    chunks: tuple[ranking.Chunk, ...]
    evaluation: bytes
    importances: bytes
    learner: bytes
    versions: dict[str, str]

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(
            summary=ResultSummary.of(result),
            chunks=ranking.split(result.links, result.reasons),
            evaluation=EVALUATION.dump_json(result.evaluation),
            importances=IMPORTANCES.dump_json(result.importances),
            learner=result.learner,
            versions=versions(),
        )

    def rows(self, job_id: str) -> Iterator[Base]:
        yield ReportRow(
            job_id=job_id,
            evaluation=self.evaluation,
            importances=self.importances,
            versions=self.versions,
            learner=self.learner,
        )
        for chunk in self.chunks:
            yield RankingChunkRow(
                job_id=job_id,
                start=chunk.start,
                stop=chunk.stop,
                content=chunk.content,
                reasons=chunk.reasons,
            )


def evaluation(database: Database, job_id: str) -> Evaluation:
    return EVALUATION.validate_json(_reports(database, job_id).evaluation)


def importances(database: Database, job_id: str) -> Importances:
    return IMPORTANCES.validate_json(_reports(database, job_id).importances)


@dataclass(frozen=True, eq=False)
class StoredJob:
    """A job that has succeeded, with its large parts still encoded."""

    job: Job
    network: bytes
    ranking: list[bytes]
    reasons: Contributions
    evaluation: Evaluation
    importances: Importances
    versions: dict[str, str]
    uploads: tuple[Upload, ...]


def stored_job(database: Database, job_id: str, owner: str, with_uploads: bool) -> StoredJob:
    job, uploads = find(database, job_id, owner), _uploads(database, job_id) if with_uploads else ()
    # Read after the uploads, since these fail if the job was deleted meanwhile.
    reports, chunks = _reports(database, job_id), ranking.Ranking(database, job_id)
    return StoredJob(
        job=job,
        network=stored_network(database, job_id),
        ranking=chunks.files(),
        reasons=chunks.reasons(1, EXPLAINED),
        evaluation=EVALUATION.validate_json(reports.evaluation),
        importances=IMPORTANCES.validate_json(reports.importances),
        versions=reports.versions,
        uploads=uploads,
    )


def _uploads(database: Database, job_id: str) -> tuple[Upload, ...]:
    with database.reading() as session:
        rows = session.scalars(select(UploadRow).filter_by(job_id=job_id).order_by(UploadRow.position))
        return tuple(Upload(row.field, row.name, row.content) for row in rows)


def _reports(database: Database, job_id: str) -> ReportRow:
    with database.reading() as session:
        row = session.get(ReportRow, job_id)
    if row is None:
        raise JobNotFound(job_id)
    return row
