"""A result in the form in which it is stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from app.exports import EVALUATION, IMPORTANCES
from app.schemas import ResultSummary
from app.store import ranking
from app.store.database import Database
from app.store.jobs import JobNotFound
from app.store.tables import Base, RankingChunkRow, ReportRow
from app.versions import versions
from linkcast.evaluation.report import Evaluation, Importances
from linkcast.result import Result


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


def versions_used(database: Database, job_id: str) -> dict[str, str]:
    return _reports(database, job_id).versions


def _reports(database: Database, job_id: str) -> ReportRow:
    with database.reading() as session:
        row = session.get(ReportRow, job_id)
    if row is None:
        raise JobNotFound(job_id)
    return row
