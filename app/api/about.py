"""What the service says about itself."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from linkcast_app.api.dependencies import TheService
from linkcast_app.schemas import PredictorList

router = APIRouter(tags=["service"])


@router.get("/predictors")
async def list_predictors(service: TheService) -> PredictorList:
    """Each predictor's formula and source, and the kinds of network that it fits."""
    return await service.readers.predictors()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> PlainTextResponse:
    """Counts of jobs and requests, for Prometheus."""
    return PlainTextResponse(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)
