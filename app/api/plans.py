"""What to sample next."""

from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from linkcast.feasibility import is_species_list
from linkcast.fieldwork.plan import Plan, Unit, basal_species, plan_as_table, plan_sampling
from linkcast.network.storage import load_network
from linkcast_app.api.dependencies import Owner, SucceededJobId, TheService, in_turn
from linkcast_app.api.downloads import CsvResponse, attachment
from linkcast_app.api.problems import NoResult, NotFinished, NotFound, documented
from linkcast_app.exports import as_csv
from linkcast_app.schemas import RankedLink
from linkcast_app.store import jobs
from linkcast_app.store.ranking import Ranking
from linkcast_schemas.readback import Notice

router = APIRouter(
    prefix="/jobs/{job_id}",
    tags=["field work"],
    responses=documented(NotFound, NotFinished, NoResult),
    dependencies=[in_turn("lookup")],
)


class PlannedConsumer(BaseModel):
    consumer: str
    expected_links: float | None
    likely: list[RankedLink] = Field(description="Its ten best pairs.")


class SamplingPlan(BaseModel):
    unit: Unit
    items: list[RankedLink] | list[PlannedConsumer] = Field(description="Best first.")
    expected_links: float | None = Field(description="Null where scores are not probabilities.")
    basis: str = Field(description="What the expectation takes for granted.")
    warnings: tuple[Notice, ...]


def _plan(
    service: TheService,
    job_id: SucceededJobId,
    owner: Owner,
    budget: Annotated[int, Query(ge=1, le=10_000, description="How many units can be sampled.")] = 20,
    unit: Annotated[Unit, Query(description="A `consumer` shows all its links, as a stomach does.")] = "pair",
    side: Annotated[
        Literal["target", "source"], Query(description="`source` samples resources, hosts or plants instead.")
    ] = "target",
    new_only: Annotated[
        bool, Query(description="With layers: leave out pairs that were linked before.")
    ] = False,
) -> Plan:
    job = jobs.find(service.database, job_id, owner)
    assert job.result
    network = load_network(jobs.stored_network(service.database, job_id))
    return plan_sampling(
        pl.concat(Ranking(service.database, job_id).chunks()),
        budget,
        unit,
        kind=job.network.kind,
        candidates=job.result.candidates,
        options=job.options,
        side=side,
        new_only=new_only,
        species_list=bool(job.references) and is_species_list(network),
        basal=basal_species(network, job.network),
    )


ThePlan = Annotated[Plan, Depends(_plan)]


@router.get("/plan")
def get_plan(plan: ThePlan) -> SamplingPlan:
    """The pairs or consumers from which most new links are expected."""
    return SamplingPlan.model_validate(vars(plan) | {"items": plan.items.to_dicts()})


@router.get("/plan.csv", response_class=CsvResponse)
def download_plan(plan: ThePlan, job_id: SucceededJobId) -> CsvResponse:
    """One row per pair or consumer."""
    return CsvResponse(as_csv(plan_as_table(plan)), headers=attachment(job_id, "plan.csv"))
