"""A body of either kind as the library's inputs and options."""

from linkcast.reading import File, Inputs
from linkcast_app.submission.fields import VERIFY_FIELDS, JobOptions
from linkcast_app.submission.form import decode_form
from linkcast_app.submission.json_body import decode_json
from linkcast_app.submission.messages import FormBody, JsonBody, Upload
from linkcast_schemas.errors import InputError


def decode(body: FormBody | JsonBody) -> tuple[Inputs, JobOptions, tuple[Upload, ...]]:
    inputs, fields, uploads = _decode(body)
    if fields.group_column and (fields.after or fields.references):
        raise InputError("group_column cannot be sent with after or references. Send such jobs one by one.")
    species_list = inputs.traits is not None and fields.references not in ((), ("none",))
    if inputs.edges is None and not (inputs.layers or fields.after or species_list):
        raise InputError(
            f"The field 'edges' is required, or else 'layers'. {_how(body)} "
            "With references, traits alone will do."
        )
    first = inputs.layers[0] if inputs.layers else inputs.traits if inputs.edges is None else inputs.edges
    if isinstance(first, File) and not (fields.name or fields.after):
        fields = fields.model_copy(update={"name": first.name})
    return inputs, fields, uploads


def decode_observations(body: FormBody | JsonBody) -> tuple[Inputs, JobOptions]:
    inputs, fields, _ = _decode(body)
    if strays := sorted(fields.model_fields_set - VERIFY_FIELDS):
        raise InputError(
            f"The field {strays[0]!r} has no use here: verifying takes edges, absences and the fields that "
            "say how to read them. To start the next job, send after=JOB_ID to POST /jobs."
        )
    if inputs.edges is None and inputs.absences is None and not inputs.layers:
        raise InputError(f"The field 'edges' is required, or else 'absences'. {_how(body)}")
    return inputs, fields


def _decode(body: FormBody | JsonBody) -> tuple[Inputs, JobOptions, tuple[Upload, ...]]:
    return decode_form(body) if isinstance(body, FormBody) else decode_json(body)


def _how(body: FormBody | JsonBody) -> str:
    if isinstance(body, FormBody):
        return "With curl, write -F edges=@links.csv."
    return 'It is a list of pairs of names, such as [["grass", "hare"], ["hare", "fox"]].'
