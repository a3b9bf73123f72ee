"""The synthetic example, as files to submit."""

from fastapi import APIRouter

from linkcast.synthetic.example import example_web
from linkcast_app.api.dependencies import in_turn
from linkcast_app.api.downloads import CsvResponse

router = APIRouter(prefix="/example", tags=["service"], dependencies=[in_turn("lookup")])


@router.get("/links.csv", response_class=CsvResponse)
def download_example_links() -> CsvResponse:
    """The links of a made-up lake. It is synthetic, not field data."""
    links, _ = example_web()
    return CsvResponse(links.write_csv())


@router.get("/species.csv", response_class=CsvResponse)
def download_example_traits() -> CsvResponse:
    """The traits of the made-up lake's species."""
    _, traits = example_web()
    return CsvResponse(traits.write_csv())
