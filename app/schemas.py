"""What the service says about jobs. The library's own reports are used as they are."""

from datetime import datetime
from typing import Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from linkcast.network import Kind
from linkcast.result import Result
from linkcast_schemas.options import Method, Options
from linkcast_schemas.readback import Notice, ReadBack

Status: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")
TOP_LINKS = 100


class Progress(BaseModel):
    fraction: float = Field(description="From 0 to 1.")
    stage: str


class Failure(BaseModel):
    code: Literal["unusable-input", "time-limit", "memory-limit", "storage-full", "crashed", "internal-error"]
    message: str


class RankedLink(BaseModel):
    rank: int
    source: str
    target: str
    score: float
    seen_before: bool | None = Field(
        None,
        description="With layers: whether the pair was linked in an earlier one.",
        exclude_if=lambda seen: seen is None,
    )


class ResultSummary(BaseModel):
    candidates: int = Field(description="Pairs that could be missing links.")
    ranked: int = Field(description="Pairs kept in the ranking.")
    roc_auc: float | None = Field(description="Null without cross-validation. Chance is 0.5.")
    pr_auc: float | None = Field(description="Null without cross-validation.")
    pr_auc_chance: float | None = Field(description="The PR-AUC of a ranking in random order.")
    warnings: tuple[Notice, ...] = Field(description="Reasons to doubt these figures.")
    top_links: list[RankedLink] = Field(description=f"The first {TOP_LINKS} pairs.")

    @classmethod
    def of(cls, result: Result) -> Self:
        full = result.evaluation.models.get("full")
        return cls(
            candidates=result.candidates,
            ranked=result.links.height,
            roc_auc=full.roc_auc if full else None,
            pr_auc=full.pr_auc if full else None,
            pr_auc_chance=full.pr_auc_chance if full else None,
            warnings=result.evaluation.warnings,
            top_links=[RankedLink(**link) for link in result.links.head(TOP_LINKS).to_dicts()],
        )


class Job(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    status: Status
    progress: Progress
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    options: Options
    network: ReadBack = Field(description="What was understood from the input.")
    result: ResultSummary | None = Field(description="Null until the job succeeds.")
    error: Failure | None = Field(description="Null unless the job failed.")
    batch: str | None = Field(None, description="The batch that the job belongs to.")
    after: str | None = Field(None, description="The job whose network this one continues.")
    references: list[str] = Field([], description="The jobs whose networks it learnt from.")


class JobPage(BaseModel):
    items: list[Job]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


class Predictor(BaseModel):
    """The library's `PredictorEntry`, which cannot be imported without the numeric stack."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    label: str
    family: str
    formula: str
    source: str
    kinds: tuple[Kind, ...]
    methods: tuple[Method, ...]
    temporal_methods: tuple[Method, ...]
    sizes: tuple[Literal["small", "large"], ...]


class PredictorList(BaseModel):
    items: list[Predictor]


class LinkPage(BaseModel):
    total: int
    items: list[RankedLink]


WebhookStatus: TypeAlias = Literal["pending", "delivered", "abandoned"]


class Webhook(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    url: str
    status: WebhookStatus
    tries: int
    problem: str | None = Field(description="Why the latest try failed.")


class SigningSecret(BaseModel):
    secret: str = Field(description="For any Standard Webhooks library.")
