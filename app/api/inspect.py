"""Reading a network without starting a job."""

from fastapi import APIRouter, Request

from linkcast.reading import ReadBack
from linkcast_app.api.accepting import read_submission
from linkcast_app.api.addresses import with_fetched_files
from linkcast_app.api.body import openapi_body, receive_body
from linkcast_app.api.dependencies import Owner, TheService, in_turn
from linkcast_app.api.downloads import CsvResponse
from linkcast_app.api.problems import TooLarge, UnsupportedBody, documented
from linkcast_app.submission.messages import Inspect

router = APIRouter(tags=["jobs"])


@router.post(
    "/inspect",
    response_model=ReadBack,
    responses={200: {"content": {CsvResponse.media_type: {}}}} | documented(TooLarge, UnsupportedBody),
    dependencies=[in_turn("upload")],
    openapi_extra=openapi_body(),
)
async def inspect_network(service: TheService, owner: Owner, request: Request) -> ReadBack | CsvResponse:
    """What a job would understand from these fields. Nothing is stored.

    With `Accept: text/csv`, the links as they were read.
    """
    body, _ = await with_fetched_files(service, await receive_body(request))
    if request.headers.get("accept", "").lower().startswith(CsvResponse.media_type):
        return CsvResponse(await read_submission(service, owner, Inspect(body, as_csv=True), bytes))
    return await read_submission(service, owner, Inspect(body), ReadBack)
