"""What passes between the API and the processes that read uploads."""

from dataclasses import dataclass

from linkcast.options import Options
from linkcast.reading.readback import ReadBack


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
class Inspect:
    """Answered with the read-back, or with the links as CSV."""

    body: FormBody | JsonBody
    as_csv: bool


@dataclass(frozen=True)
class ListPredictors:
    """Asked of a reader because importing the predictors would load the numeric stack into the API."""


@dataclass(frozen=True)
class NewJob:
    name: str
    options: Options
    readback: ReadBack
    network: bytes
    uploads: tuple[Upload, ...]
    webhook_url: str | None = None
