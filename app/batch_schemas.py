"""What the service says about batches."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from linkcast.study.report import Study
from linkcast_app.schemas import Failure, Progress, Status


class BatchSummary(BaseModel):
    id: str
    name: str
    group_column: str
    status: Literal["queued", "running", "finished"] = Field(
        description="`finished` once every job has ended, in whatever way."
    )
    progress: Progress
    counts: dict[Status, int] = Field(description="How many jobs have each status.")
    created_at: datetime


class BatchNetwork(BaseModel):
    job: str
    name: str
    status: Status
    error: Failure | None
    nodes: int | None = Field(description="Null if the network could not be read.")
    links: int | None
    aucs: dict[str, float] = Field(description="Such as `full_roc_auc`. Empty until the job succeeds.")
    properties: dict[str, float | None] = Field(description="Empty until the job succeeds.")


class Batch(BatchSummary):
    jobs: list[str] = Field(description="In the order of the networks' names.")
    networks: list[BatchNetwork]
    study: Study | None = Field(description="Of the jobs that succeeded. Null until the batch is finished.")


class BatchPage(BaseModel):
    items: list[BatchSummary]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")
