"""Rankings, kept as Parquet chunks: a million pairs take seconds to insert as table rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import polars as pl
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from linkcast.contributions import Contributions, dump_contributions, load_contributions
from linkcast_app.schemas import LinkPage, RankedLink
from linkcast_app.store.database import Database
from linkcast_app.store.jobs import JobNotFound
from linkcast_app.store.tables import RankingChunkRow

CHUNK_PAIRS = 65_536


@dataclass(frozen=True)
class Chunk:
    start: int
    stop: int
    content: bytes
    reasons: bytes


def split(links: pl.DataFrame, reasons: Contributions) -> tuple[Chunk, ...]:
    chunks = []
    # An empty ranking still has a chunk, which gives its downloads their columns.
    for start in range(0, max(links.height, 1), CHUNK_PAIRS):
        part, file = links.slice(start, CHUNK_PAIRS), BytesIO()
        part.write_parquet(file, compression="zstd")
        why = dump_contributions(reasons.slice(start, CHUNK_PAIRS))
        chunks.append(Chunk(start, start + part.height, file.getvalue(), why))
    return tuple(chunks)


class Ranking:
    """Fetches each chunk in a transaction of its own, so that a slow download holds no lock."""

    def __init__(self, database: Database, job_id: str) -> None:
        self._database, self._job_id = database, job_id
        with database.reading() as session:
            self._spans = session.execute(
                select(RankingChunkRow.start, RankingChunkRow.stop)
                .where(RankingChunkRow.job_id == job_id)
                .order_by(RankingChunkRow.start)
            ).all()
        if not self._spans:
            raise JobNotFound(job_id)

    @property
    def length(self) -> int:
        return int(self._spans[-1].stop)

    def chunks(self) -> Iterator[pl.DataFrame]:
        return (pl.read_parquet(self._file(start)) for start, _ in self._spans)

    def page(self, offset: int, limit: int) -> LinkPage:
        items: list[RankedLink] = []
        for start, stop in self._spans:
            if start < offset + limit and offset < stop:
                chunk = pl.read_parquet(self._file(start))
                items += _links(chunk, max(offset - start, 0), limit - len(items))
        return LinkPage(total=self.length, items=items)

    def page_touching(self, node: str, offset: int, limit: int) -> LinkPage:
        touches = (pl.col("source") == node) | (pl.col("target") == node)
        touching = pl.concat(chunk.filter(touches) for chunk in self.chunks())
        return LinkPage(total=touching.height, items=_links(touching, offset, limit))

    def find(self, source: str, target: str) -> dict[str, Any] | None:
        found = (chunk.filter(source=source, target=target) for chunk in self.chunks())
        return next((link for links in found for link in links.to_dicts()), None)

    def reasons(self, rank: int, most: int = 1) -> Contributions:
        """From this rank on, and no further than its chunk."""
        start = max(start for start, _ in self._spans if start < rank)
        return load_contributions(self._file(start, RankingChunkRow.reasons)).slice(rank - 1 - start, most)

    def files(self) -> list[bytes]:
        return [self._file(start) for start, _ in self._spans]

    def as_parquet(self) -> bytes:
        whole = BytesIO()
        pl.scan_parquet(self.files()).sink_parquet(whole)
        return whole.getvalue()

    def _file(self, start: int, column: InstrumentedAttribute[bytes] = RankingChunkRow.content) -> bytes:
        with self._database.reading() as session:
            content = session.scalar(select(column).filter_by(job_id=self._job_id, start=start))
        if content is None:
            # Deleted meanwhile. A download must break off here, not end as if it were whole.
            raise JobNotFound(self._job_id)
        return content


def _links(table: pl.DataFrame, offset: int, limit: int) -> list[RankedLink]:
    return [RankedLink(**link) for link in table.slice(offset, limit).to_dicts()]
