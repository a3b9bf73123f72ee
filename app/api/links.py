"""A job's ranking."""

from typing import Annotated

from fastapi import APIRouter, Query

from linkcast.explaining.explanation import Explainer, Explanation
from linkcast.network.storage import load_network
from linkcast.reading.phrases import near_matches
from linkcast_app.api.dependencies import Owner, SucceededJobId, TheService, in_turn
from linkcast_app.api.downloads import CsvResponse, ParquetResponse, StreamedCsvResponse, attachment
from linkcast_app.api.problems import NoResult, NotFinished, NotFound, UnusableInput, documented
from linkcast_app.exports import links_csv
from linkcast_app.schemas import LinkPage
from linkcast_app.store import jobs
from linkcast_app.store.ranking import Ranking

router = APIRouter(
    prefix="/jobs/{job_id}",
    tags=["results"],
    responses=documented(NotFound, NotFinished, NoResult),
    dependencies=[in_turn("lookup")],
)


@router.get("/links")
def get_links(
    service: TheService,
    job_id: SucceededJobId,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    node: Annotated[str | None, Query(description="Keep the pairs that touch this node.")] = None,
) -> LinkPage:
    """The kept pairs in rank order."""
    ranking = Ranking(service.database, job_id)
    if node is None:
        return ranking.page(offset, limit)
    page = ranking.page_touching(node, offset, limit)
    if not page.total:
        # A misspelt name must not read as a node with no missing links.
        _require_node(node, load_network(jobs.stored_network(service.database, job_id)).names)
    return page


@router.get("/links.csv", response_class=CsvResponse)
def download_links_csv(service: TheService, job_id: SucceededJobId) -> StreamedCsvResponse:
    """Every kept pair. A name that a spreadsheet would run as a formula gets a leading apostrophe."""
    chunks = Ranking(service.database, job_id).chunks()
    return StreamedCsvResponse(links_csv(chunks), headers=attachment(job_id, "links.csv"))


@router.get("/links.parquet", response_class=ParquetResponse)
def download_links_parquet(service: TheService, job_id: SucceededJobId) -> ParquetResponse:
    """Every kept pair, with names exactly as they were read."""
    content = Ranking(service.database, job_id).as_parquet()
    return ParquetResponse(content, headers=attachment(job_id, "links.parquet"))


@router.get("/explain")
def explain_link(
    service: TheService, job_id: SucceededJobId, owner: Owner, source: str, target: str
) -> Explanation:
    """Why a pair ranks where it does: what each family of predictors added, and evidence in words."""
    job, ranking = jobs.find(service.database, job_id, owner), Ranking(service.database, job_id)
    explainer = Explainer(
        load_network(jobs.stored_network(service.database, job_id)), job.network, job.options
    )
    link = ranking.find(*explainer.as_ranked(source, target))
    if link is None:
        raise explainer.not_ranked(source, target, ranking.length)
    return explainer.explain(link, ranking.reasons(link["rank"]))


def _require_node(node: str, names: tuple[str, ...]) -> None:
    if node not in names:
        hint = near_matches([node], names)
        raise UnusableInput(f"node={node!r:.80}: the network has no node of that name.{hint}")
