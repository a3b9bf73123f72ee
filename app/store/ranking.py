"""Rankings, kept as Parquet chunks: a million pairs take seconds to insert as table rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import polars as pl
from sqlalchemy import select

from app.schemas import LinkPage, RankedLink
from app.store.database import Database
from app.store.jobs import JobNotFound
from app.store.tables import RankingChunkRow

CHUNK_PAIRS = 65_536


@dataclass(frozen=True)
class Chunk:
    start: int
    stop: int
    content: bytes


def split(links: pl.DataFrame) -> tuple[Chunk, ...]:
    chunks = []
    # An empty ranking still has a chunk, which gives its downloads their columns.
    for start in range(0, max(links.height, 1), CHUNK_PAIRS):
        part, file = links.slice(start, CHUNK_PAIRS), BytesIO()
        part.write_parquet(file, compression="zstd")
        chunks.append(Chunk(start, start + part.height, file.getvalue()))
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

    def chunks(self) -> Iterator[pl.DataFrame]:
        return (pl.read_parquet(self._file(start)) for start, _ in self._spans)

    def page(self, offset: int, limit: int) -> LinkPage:
        items: list[RankedLink] = []
        for start, stop in self._spans:
            if start < offset + limit and offset < stop:
                chunk = pl.read_parquet(self._file(start))
                items += _links(chunk, max(offset - start, 0), limit - len(items))
        return LinkPage(total=self._spans[-1].stop, items=items)

    def page_touching(self, node: str, offset: int, limit: int) -> LinkPage:
        touches = (pl.col("source") == node) | (pl.col("target") == node)
        touching = pl.concat(chunk.filter(touches) for chunk in self.chunks())
        return LinkPage(total=touching.height, items=_links(touching, offset, limit))

    def as_parquet(self) -> bytes:
        whole = BytesIO()
        pl.scan_parquet([self._file(start) for start, _ in self._spans]).sink_parquet(whole)
        return whole.getvalue()

    def _file(self, start: int) -> bytes:
        with self._database.reading() as session:
            row = session.get(RankingChunkRow, (self._job_id, start))
        if row is None:
            # Deleted meanwhile. A download must break off here, not end as if it were whole.
            raise JobNotFound(self._job_id)
        return row.content


def _links(table: pl.DataFrame, offset: int, limit: int) -> list[RankedLink]:
    return [RankedLink(**link) for link in table.slice(offset, limit).to_dicts()]
