"""One log format for every process: JSON lines, or plain text on a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime

from linkcast_app.settings import Settings


def about(job_id: str, **facts: object) -> dict[str, object]:
    """The `extra` of a record that concerns a job."""
    return {"facts": {"job_id": job_id, **facts}}


def start_logging(settings: Settings) -> None:
    as_text = settings.log_format == "text" if settings.log_format else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(_Text("%(asctime)s %(levelname)s %(message)s") if as_text else _Json())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler])
    logging.captureWarnings(True)
    for ours in ("linkcast_app", "linkcast_worker"):
        logging.getLogger(ours).setLevel(level)


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        facts = (f"{name}={value}" for name, value in getattr(record, "facts", {}).items() if value != "")
        return " ".join([super().formatMessage(record), *facts])
