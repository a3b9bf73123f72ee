"""Replies that are files."""

from fastapi import Response
from fastapi.responses import StreamingResponse


class CsvResponse(Response):
    media_type = "text/csv"


class StreamedCsvResponse(StreamingResponse):
    media_type = "text/csv"


class ParquetResponse(Response):
    media_type = "application/vnd.apache.parquet"


def attachment(job_id: str, name: str) -> dict[str, str]:
    """Named after the job's id, so that nothing a user wrote reaches a header."""
    return {"Content-Disposition": f'attachment; filename="linkcast-{job_id[:8]}-{name}"'}
