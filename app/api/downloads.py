"""Replies that are files."""

from fastapi import Response
from fastapi.responses import StreamingResponse


class CsvResponse(Response):
    media_type = "text/csv"


class StreamedCsvResponse(StreamingResponse):
    media_type = "text/csv"


class ParquetResponse(Response):
    media_type = "application/vnd.apache.parquet"


class ZipResponse(Response):
    media_type = "application/zip"


class GraphmlResponse(Response):
    media_type = "application/graphml+xml"


def attachment(job_id: str, name: str, inline: bool = False) -> dict[str, str]:
    """Named after the job's id, so that nothing a user wrote reaches a header."""
    how = "inline" if inline else "attachment"
    return {"Content-Disposition": f'{how}; filename="linkcast-{job_id[:8]}-{name}"'}
