"""What a load balancer or a container runtime asks. These need no key."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from linkcast_app.api.dependencies import TheService
from linkcast_app.api.problems import Unavailable, documented

VERSION = version("linkcast")

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Readiness(BaseModel):
    status: Literal["ready", "degraded"] = Field(
        description="`degraded` while Redis or the local worker is away: jobs are accepted, and start later."
    )


@router.get("/health")
async def get_health() -> Health:
    """The process is alive."""
    return Health(status="ok", version=VERSION)


@router.get("/ready", responses=documented(Unavailable))
def get_readiness(service: TheService) -> Readiness:
    """The database answers, so jobs can be accepted."""
    service.database.ping()
    return Readiness(status="ready" if service.workers.reachable else "degraded")
