"""A job's report, bundle and GraphML, drawn when they are asked for."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from linkcast_app.api.dependencies import Owner, SucceededJobId, TheService, in_turn
from linkcast_app.api.downloads import GraphmlResponse, ZipResponse, attachment
from linkcast_app.api.problems import InternalError, NoResult, NotFinished, NotFound, documented
from linkcast_app.publishing.press import Document, NotDrawn, Order
from linkcast_app.service import Service
from linkcast_app.store.results import stored_job

router = APIRouter(
    prefix="/jobs/{job_id}",
    tags=["results"],
    responses=documented(NotFound, NotFinished, NoResult),
    dependencies=[in_turn("document")],
)

NO_SCRIPTS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


@router.get("/report.html", response_class=HTMLResponse)
async def get_report(service: TheService, job_id: SucceededJobId, owner: Owner) -> HTMLResponse:
    """The verdict, the likeliest links and the figures, in one file that needs nothing else."""
    content = await _drawn(service, job_id, owner, "report.html")
    return HTMLResponse(content, headers=NO_SCRIPTS | attachment(job_id, "report.html", inline=True))


@router.get("/bundle.zip", response_class=ZipResponse)
async def download_bundle(service: TheService, job_id: SucceededJobId, owner: Owner) -> ZipResponse:
    """Tables, figures, report, methods, inputs and provenance, as a Frictionless Data Package."""
    content = await _drawn(service, job_id, owner, "bundle.zip")
    return ZipResponse(content, headers=attachment(job_id, "bundle.zip"))


@router.get("/network.graphml", response_class=GraphmlResponse)
async def download_graphml(
    service: TheService,
    job_id: SucceededJobId,
    owner: Owner,
    predicted: Annotated[
        int | None,
        Query(
            ge=0,
            le=1_000_000,
            description="How many ranked pairs to add. By default, those the report draws.",
        ),
    ] = None,
) -> GraphmlResponse:
    """Observed and predicted links, for Gephi or Cytoscape."""
    content = await _drawn(service, job_id, owner, "network.graphml", predicted)
    return GraphmlResponse(content, headers=attachment(job_id, "network.graphml"))


async def _drawn(
    service: Service, job_id: str, owner: str, document: Document, predicted: int | None = None
) -> bytes:
    def order() -> Order:
        return Order(
            document, stored_job(service.database, job_id, owner, document == "bundle.zip"), predicted
        )

    try:
        return await service.press.draw(order)
    except NotDrawn as error:
        raise InternalError(f"{error}. The job is unharmed, and the service's log has the details.") from None
