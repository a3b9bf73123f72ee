"""The fields of a submission that hold addresses. They are taken out of the body before it is read."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field

from linkcast_app.submission.messages import FormBody, JsonBody
from linkcast_schemas.errors import InputError


class Addresses(BaseModel):
    edges_url: str | None = Field(None, description="In place of `edges`, on a site that the operator lists.")
    traits_url: str | None = Field(None, description="In place of `traits`, likewise.")
    webhook_url: str | None = Field(None, description="Gets a signed POST when the job ends.")


ADDRESS_FIELDS = tuple(Addresses.model_fields)
TABLE_AT = {"edges_url": "edges", "traits_url": "traits"}


@dataclass(frozen=True)
class Addressed:
    addresses: dict[str, str]
    rest: FormBody | JsonBody


def split_form(body: FormBody) -> Addressed:
    # Browsers send the boxes that were left blank, too.
    given = [(name, value) for name, value in body.fields if name in ADDRESS_FIELDS and value]
    for name, count in Counter(name for name, _ in given).items():
        if count > 1:
            raise InputError(f"The field {name!r} was sent {count} times. Send it once.")
    files = [file.field for file in body.uploads if file.name or file.content]
    for name in ADDRESS_FIELDS:
        if name in files:
            raise InputError(f"The field {name!r} takes an address, not a file.")
    rest = tuple(field for field in body.fields if field[0] not in ADDRESS_FIELDS)
    return Addressed(_checked(given, files), replace(body, fields=rest))


def split_json(body: JsonBody, fields: dict[str, Any]) -> Addressed:
    given = [(name, fields[name]) for name in ADDRESS_FIELDS if fields.get(name) not in (None, "")]
    rest = {name: value for name, value in fields.items() if name not in ADDRESS_FIELDS}
    addresses = _checked(given, [name for name, value in rest.items() if value is not None])
    return Addressed(addresses, replace(body, content=json.dumps(rest, ensure_ascii=False).encode()))


def _checked(given: list[tuple[str, Any]], tables: list[str]) -> dict[str, str]:
    for name, address in given:
        if not isinstance(address, str):
            raise InputError(f"The field {name!r} must be an address, as a string.")
        if TABLE_AT.get(name) in tables:
            raise InputError(f"Send either {TABLE_AT[name]!r} or {name!r}, not both.")
    return {name: address.strip() for name, address in given}
