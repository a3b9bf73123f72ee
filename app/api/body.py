"""Receives the body of a submission, and describes it for OpenAPI.

FastAPI's own binding takes one media type per route, and lets the last of a repeated field win.
"""

from collections.abc import Container
from typing import Any

from fastapi import Request
from python_multipart.multipart import parse_options_header
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from app.api.problems import UnsupportedBody, UnusableInput
from app.option_types import without_null
from app.outbound.fields import Addresses
from app.submission.fields import NO_EDGES, JobOptions, Tables
from app.submission.messages import FormBody, JsonBody, Upload

FORM, JSON = "multipart/form-data", "application/json"


async def receive_body(request: Request) -> FormBody | JsonBody:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == JSON:
        return JsonBody(await request.body())
    if media_type == FORM:
        return await _receive_form(request)
    if not media_type:
        raise UnusableInput(NO_EDGES)
    raise UnsupportedBody(f"Send {FORM} (curl -F edges=@links.csv) or {JSON}, not {media_type!r:.80}.")


async def _receive_form(request: Request) -> FormBody:
    # Starlette drops an unfinished last part without a word, and that part could be the traits.
    _, parameters = parse_options_header(request.headers["content-type"])
    if b"--%b--" % parameters.get(b"boundary", b"") not in await request.body():
        raise UnusableInput("The form cannot be read. It ends before its closing boundary; send it again.")
    fields, uploads = [], []
    try:
        async with request.form() as form:
            for name, value in form.multi_items():
                if isinstance(value, UploadFile):
                    uploads.append(Upload(name, value.filename or "", await value.read()))
                else:
                    fields.append((name, value))
    except HTTPException as error:
        raise UnusableInput(f"The form cannot be read. {error.detail}") from None
    return FormBody(tuple(fields), tuple(uploads))


def openapi_body(only: Container[str] | None = None) -> dict[str, Any]:
    options = JobOptions.model_json_schema()["properties"] | Addresses.model_json_schema()["properties"]
    tables = Tables.model_json_schema()["properties"]
    if only is not None:
        options, tables = ({name: each[name] for name in each if name in only} for each in (options, tables))
    file = {"type": "string", "format": "binary"}
    files = {
        name: ({"type": "array", "items": file} if name == "layers" else file)
        | {"description": table["description"]}
        for name, table in tables.items()
    }
    # An empty example keeps the form at /docs from filling optional boxes with values of its own.
    boxes = {
        name: without_null(option) | ({"example": ""} if option.get("default") in (None, []) else {})
        for name, option in options.items()
    }
    shape = {"type": "object", "additionalProperties": False}
    content = {
        FORM: {"schema": shape | {"properties": files | boxes}},
        JSON: {"schema": shape | {"properties": tables | options}},
    }
    return {"requestBody": {"required": True, "content": content}}
