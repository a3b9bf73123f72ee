"""Fetches the file that a field such as `edges_url` names."""

from email.message import Message

import httpx

from linkcast.reading import File
from linkcast_app.outbound.requests import OutboundFailure, exchange, site_of, time_limit
from linkcast_app.settings import Settings

MOST_REDIRECTS = 5


async def fetch(address: str, settings: Settings) -> File:
    async with time_limit(settings.max_fetch_seconds):
        for redirects in range(MOST_REDIRECTS + 1):
            try:
                async with exchange("GET", address, settings) as reply:
                    if reply.next_request is None:
                        return File(_name(reply), await _content(reply, settings.max_body_mb))
                    address = str(reply.next_request.url)
            except OutboundFailure as failure:
                raise OutboundFailure(f"It redirects. {failure}") if redirects else failure from None
    raise OutboundFailure(f"It redirects more than {MOST_REDIRECTS} times.")


async def _content(reply: httpx.Response, megabytes: int) -> bytes:
    site, status = site_of(reply.url), reply.status_code
    # Any other success, such as 206, is not the whole file.
    if status != 200:
        advice = " If the file is private, download it and send it instead." if status in (401, 403) else ""
        raise OutboundFailure(f"{site} answered with status {status}.{advice}")
    content, declared = bytearray(), int(reply.headers.get("content-length", 0))
    # Raw, because a few compressed bytes can unpack past any limit in one step.
    async for chunk in reply.aiter_raw():
        content += chunk
        if max(declared, len(content)) > megabytes * 2**20:
            raise OutboundFailure(f"The file is larger than this service's limit of {megabytes} MB.")
    if content[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise OutboundFailure(f"{site} sent a web page. Give the address of the file's download link.")
    return bytes(content)


def _name(reply: httpx.Response) -> str:
    headers = Message()
    headers["Content-Disposition"] = reply.headers.get("content-disposition", "")
    return headers.get_filename() or reply.url.path.rpartition("/")[2]
