"""What the service answers, beyond the library's own reports. A test holds these to its OpenAPI document."""

from datetime import datetime
from typing import Generic, Literal, TypeAlias, TypeVar

from pydantic import BaseModel

from linkcast.study.report import Study
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice, ReadBack

Item = TypeVar("Item")
Status: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None


class Progress(BaseModel):
    fraction: float
    stage: str


class Failure(BaseModel):
    code: str
    message: str


class RankedLink(BaseModel):
    rank: int
    source: str
    target: str
    score: float
    seen_before: bool | None = None


class LinkPage(BaseModel):
    total: int
    items: list[RankedLink]


class ResultSummary(BaseModel):
    candidates: int
    ranked: int
    roc_auc: float | None
    pr_auc: float | None
    pr_auc_chance: float | None
    warnings: tuple[Notice, ...]
    top_links: list[RankedLink]


class Job(BaseModel):
    id: str
    name: str
    status: Status
    progress: Progress
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    options: Options
    network: ReadBack
    result: ResultSummary | None
    error: Failure | None
    batch: str | None
    after: str | None
    references: list[str]


class PlannedConsumer(BaseModel):
    consumer: str
    expected_links: float | None
    likely: list[RankedLink]


class SamplingPlan(BaseModel):
    unit: Literal["pair", "consumer"]
    items: list[RankedLink] | list[PlannedConsumer]
    expected_links: float | None
    basis: str
    warnings: tuple[Notice, ...]


class BatchSummary(BaseModel):
    id: str
    name: str
    group_column: str
    status: Literal["queued", "running", "finished"]
    progress: Progress
    counts: dict[Status, int]
    created_at: datetime


class BatchNetwork(BaseModel):
    job: str
    name: str
    status: Status
    error: Failure | None
    nodes: int | None
    links: int | None
    aucs: dict[str, float]
    properties: dict[str, float | None]


class Batch(BatchSummary):
    jobs: list[str]
    networks: list[BatchNetwork]
    study: Study | None


class Webhook(BaseModel):
    url: str
    status: Literal["pending", "delivered", "abandoned"]
    tries: int
    problem: str | None


class SigningSecret(BaseModel):
    secret: str
