"""Reading a network without starting a job."""

from fastapi import APIRouter, Request

from app.api.addresses import with_fetched_files
from app.api.body import openapi_body, receive_body
from app.api.dependencies import TheService
from app.api.downloads import CsvResponse
from app.api.problems import TooLarge, UnsupportedBody, documented
from linkcast.reading import ReadBack

router = APIRouter(tags=["jobs"])


@router.post(
    "/inspect",
    response_model=ReadBack,
    responses={200: {"content": {CsvResponse.media_type: {}}}} | documented(TooLarge, UnsupportedBody),
    openapi_extra=openapi_body(),
)
async def inspect_network(service: TheService, request: Request) -> ReadBack | CsvResponse:
    """What a job would understand from these fields. Nothing is stored.

    With `Accept: text/csv`, the links as they were read.
    """
    body, _ = await with_fetched_files(service, await receive_body(request))
    if request.headers.get("accept", "").lower().startswith(CsvResponse.media_type):
        return CsvResponse(await service.readers.links_csv(body))
    return await service.readers.inspect(body)
