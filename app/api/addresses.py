"""Turns a submission that names its files by address into one that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from linkcast_app.outbound.fields import TABLE_AT, split_form
from linkcast_app.outbound.files import fetch
from linkcast_app.outbound.requests import OutboundFailure, listed_url
from linkcast_app.service import Service
from linkcast_app.submission.messages import FormBody, JsonBody, Upload
from linkcast_schemas.errors import InputError


async def with_fetched_files(
    service: Service, body: FormBody | JsonBody
) -> tuple[FormBody | JsonBody, str | None]:
    """The body without its addresses, and the webhook's. Waiting for a site here holds up no reader."""
    if isinstance(body, JsonBody) and b'_url"' not in body.content:
        return body, None
    split = split_form(body) if isinstance(body, FormBody) else await service.readers.addresses(body)
    for name, address in split.addresses.items():
        with _blaming(name):
            listed_url(address, service.settings)
    uploads = list(split.rest.uploads)
    for name, table in TABLE_AT.items():
        if name in split.addresses:
            with _blaming(name):
                file = await fetch(split.addresses[name], service.settings)
            uploads.append(Upload(table, file.name or table, file.content))
    return replace(split.rest, uploads=tuple(uploads)), split.addresses.get("webhook_url")


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except OutboundFailure as failure:
        raise InputError(f"The field {field!r} cannot be used. {failure}") from None
