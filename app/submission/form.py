"""A multipart form as the library's inputs and options."""

from collections import Counter
from dataclasses import replace

from linkcast.reading import File, Inputs
from linkcast_app import option_types
from linkcast_app.outbound.fields import ADDRESS_FIELDS
from linkcast_app.submission.fields import NAME_LENGTH, TABLE_FIELDS, JobOptions
from linkcast_app.submission.messages import FormBody, Upload
from linkcast_schemas.errors import InputError

REPEATABLE = option_types.REPEATABLE | {"references"}


def decode_form(body: FormBody) -> tuple[Inputs, JobOptions, tuple[Upload, ...]]:
    # Browsers send the boxes that were left blank, too.
    known = {*JobOptions.model_fields, *TABLE_FIELDS}
    fields = [(name, value) for name, value in body.fields if value or name not in known]
    uploads = tuple(replace(file, name=label_of(file)) for file in body.uploads if file.name or file.content)

    for name, count in Counter([*(name for name, _ in fields), *(file.field for file in uploads)]).items():
        if count > 1 and name in known and name not in {*REPEATABLE, "layers"}:
            raise InputError(f"The field {name!r} was sent {count} times. Send it once.")
    for name, _ in fields:
        if name in TABLE_FIELDS:
            raise InputError(f"The field {name!r} must be a file. With curl, write -F {name}=@file.csv")
    for file in uploads:
        if file.field in JobOptions.model_fields:
            raise InputError(f"The field {file.field!r} takes a value, not a file.")

    values: dict[str, object] = {
        name: [each for other, each in fields if other == name] if name in REPEATABLE else value
        for name, value in fields
    }
    strays = {file.field: file.name for file in uploads if file.field not in TABLE_FIELDS}
    options = JobOptions.parse(values | strays, (*TABLE_FIELDS, *ADDRESS_FIELDS))
    files = {file.field: File(file.name, file.content) for file in uploads if file.field != "layers"}
    layers = [File(file.name, file.content) for file in uploads if file.field == "layers"]
    return Inputs(**files, layers=layers), options, uploads


def label_of(file: Upload) -> str:
    """The file's name without folders. A long one keeps its end, which tells the format."""
    name = file.name.replace("\\", "/").rpartition("/")[2]
    return "".join(character for character in name if character >= " ")[-NAME_LENGTH:] or file.field
