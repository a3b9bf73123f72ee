"""What passes between the API and the processes that read uploads."""

from dataclasses import dataclass, field
from typing import TypeAlias

from linkcast.study.report import Observation
from linkcast_app.schemas import Failure
from linkcast_schemas.options import Options
from linkcast_schemas.readback import ReadBack


@dataclass(frozen=True)
class Upload:
    field: str
    name: str
    content: bytes


@dataclass(frozen=True)
class FormBody:
    fields: tuple[tuple[str, str], ...]
    uploads: tuple[Upload, ...]


@dataclass(frozen=True)
class JsonBody:
    content: bytes
    uploads: tuple[Upload, ...] = ()
    """The files that were fetched for it."""


@dataclass(frozen=True)
class TakeAddresses:
    body: JsonBody


@dataclass(frozen=True)
class EarlierJob:
    name: str
    options: Options
    readback: ReadBack
    network: bytes
    references: tuple[str, ...]


@dataclass(frozen=True)
class Submit:
    """Answered with `NewJob` or `NewBatch`, or first with `Wanted`."""

    body: FormBody | JsonBody
    earlier: dict[str, EarlierJob] = field(default_factory=dict)


@dataclass(frozen=True)
class Inspect(Submit):
    """Answered with the read-back, or with the links as CSV."""

    as_csv: bool = False


@dataclass(frozen=True)
class Wanted:
    """Jobs that a field names, and that the request must be sent again with."""

    field: str
    job_ids: tuple[str, ...]
    remedy: str
    """What to tell the user if one is gone."""


@dataclass(frozen=True)
class Verify:
    body: FormBody | JsonBody
    options: Options
    network: bytes
    ranking: bytes
    """As Parquet."""
    candidates: int


@dataclass(frozen=True)
class Summarise:
    """Answered with the study of a batch."""

    networks: list[Observation]


@dataclass(frozen=True)
class ListPredictors:
    """Asked of a reader because importing the predictors would load the numeric stack into the API."""


@dataclass(frozen=True)
class NewJob:
    name: str
    options: Options
    readback: ReadBack
    network: bytes | None
    """None for a network of a batch that could not be read."""
    uploads: tuple[Upload, ...]
    memory_mb: int = 0
    """The estimate for one thread."""
    webhook_url: str | None = None
    after: str | None = None
    references: dict[str, bytes] = field(default_factory=dict)
    """Stored networks, by the ids of their jobs."""
    failure: Failure | None = None
    """Why a job of a batch is not to be run."""


@dataclass(frozen=True)
class NewBatch:
    name: str
    column: str
    jobs: tuple[NewJob, ...]


Request: TypeAlias = Submit | Verify | Summarise | TakeAddresses | ListPredictors
