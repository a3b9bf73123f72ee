"""What the service says about itself."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from app.api.dependencies import TheService
from app.schemas import PredictorList

VERSION = version("linkcast")

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]
    version: str


@router.get("/health")
async def get_health() -> Health:
    return Health(status="ok", version=VERSION)


@router.get("/predictors")
async def list_predictors(service: TheService) -> PredictorList:
    """Each predictor's formula and source, and the kinds of network that it fits."""
    return await service.readers.predictors()
