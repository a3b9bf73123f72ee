"""A JSON body as the library's inputs and options."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from linkcast.reading import File, Inputs
from linkcast_app.outbound.fields import ADDRESS_FIELDS, Addressed, split_json
from linkcast_app.submission.fields import TABLE_FIELDS, JobOptions, Tables
from linkcast_app.submission.form import label_of
from linkcast_app.submission.messages import JsonBody, Upload
from linkcast_schemas.errors import InputError

_PAIRS = 'a list of pairs of names, such as [["grass", "hare"], ["hare", "fox"]]'
_SHAPES = {
    "traits": 'a list of objects, one per node, such as [{"node": "hare", "mass": 3.5}]',
    "layers": f"a list of layers, each {_PAIRS}",
}


def decode_json(body: JsonBody) -> tuple[Inputs, JobOptions, tuple[Upload, ...]]:
    fields = _object(body.content)
    given = {name: fields.pop(name) for name in TABLE_FIELDS if name in fields}
    options = JobOptions.parse(fields, (*TABLE_FIELDS, *ADDRESS_FIELDS))
    try:
        tables = Tables.model_validate(given)
    except ValidationError as error:
        raise InputError(_misshapen(error, given)) from None
    fetched = tuple(replace(file, name=label_of(file)) for file in body.uploads)
    files: dict[str, Any] = {file.field: File(file.name, file.content) for file in fetched}
    inputs = Inputs(**dict(tables) | files)
    return inputs, options, (Upload("body", "request.json", body.content), *fetched)


def take_addresses(body: JsonBody) -> Addressed:
    return split_json(body, _object(body.content))


def _object(content: bytes) -> dict[str, Any]:
    try:
        # The standard parser alone shows repeated keys, but it lets broken Unicode and endless nesting in.
        from_json(content)
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    fields = json.loads(content, object_pairs_hook=_without_repeats)
    if not isinstance(fields, dict):
        raise InputError(f"The body must be a JSON object whose field 'edges' is {_PAIRS}.")
    return fields


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(members)
    if len(fields) < len(members):
        [(name, count)] = Counter(name for name, _ in members).most_common(1)
        raise InputError(f"The field {name!r:.80} was sent {count} times. Send it once.")
    return fields


def _misshapen(error: ValidationError, given: dict[str, Any]) -> str:
    name, *within = error.errors()[0]["loc"]
    rule = f"The field {name!r} must be {_SHAPES.get(str(name), _PAIRS)}."
    item = next((step for step in within if isinstance(step, int)), None)
    if item is None:
        return rule
    return f"{rule} Item {item + 1} is {json.dumps(given[str(name)][item], ensure_ascii=False):.120}."
