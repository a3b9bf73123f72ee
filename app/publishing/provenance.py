"""Where a ranking came from, and how to get it again."""

from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter

from linkcast.network.storage import dump_network
from linkcast.reading import File, Inputs, read
from linkcast_app.publishing.dossier import Dossier, Origin
from linkcast_app.publishing.text import file_name
from linkcast_app.submission.json_body import decode_json
from linkcast_app.submission.messages import JsonBody, Upload
from linkcast_schemas.errors import InputError

VERSION = 1
SERVICE = "http://127.0.0.1:8000/jobs"


@dataclass(frozen=True)
class InputFile:
    field: str
    name: str
    """As it was uploaded."""
    path: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Provenance:
    version: int
    name: str
    finished_at: datetime
    origin: Origin
    seed: int
    options: dict[str, Any]
    """Every one that has a value, so that a later change of a default changes nothing."""
    versions: dict[str, str]
    inputs: tuple[InputFile, ...]
    command: tuple[str, ...] | None
    """Submits the inputs and options again. Given only once they are seen to yield the job's network."""
    needs: tuple[str, ...]
    """What submitting again takes besides them."""


PROVENANCE = TypeAdapter(Provenance)


def provenance(dossier: Dossier) -> Provenance:
    options = {
        name: value
        for name, value in dossier.options.model_dump(mode="json").items()
        if value not in (None, [])
    }
    inputs = tuple(_described(number, file) for number, file in enumerate(dossier.uploads, 1))
    needs = _needs(dossier)
    command = None if needs else _command(dossier, inputs, options)
    if not needs and not command:
        needs = [
            "Read together by this version of linkcast, the files in inputs/ do not give the job's network. "
            f"Submit them as they were first sent, to linkcast {dossier.versions['linkcast']}."
        ]
    return Provenance(
        version=VERSION,
        name=dossier.name,
        finished_at=dossier.finished_at,
        origin=dossier.origin,
        seed=dossier.options.seed,
        options=options,
        versions=dossier.versions,
        inputs=inputs,
        command=command,
        needs=tuple(needs),
    )


def _described(number: int, file: Upload) -> InputFile:
    # A folder each, since a layer's label comes from the name of its file.
    path = f"inputs/{number:02}-{file.field}/{file_name(file.name)}"
    return InputFile(file.field, file.name, path, len(file.content), sha256(file.content).hexdigest())


def _needs(dossier: Dossier) -> list[str]:
    origin, needs = dossier.origin, []
    if origin.after:
        needs.append(
            f"Job {origin.after}, which this one continues: inputs/ holds only what was added. Submit that "
            "job's bundle first, and send the new job's id as after."
        )
    if origin.batch:
        needs.append(
            f"The files of batch {origin.batch}, which the service does not keep. Submit them without "
            "group_column: the option where picks out this network."
        )
    if origin.references:
        needs.append(
            f"The reference jobs {', '.join(origin.references)}. Submit each one's bundle first, "
            "and send the new ids as references, in that order."
        )
    elif dossier.network.references:
        needs.append("The references, as --reference and in their order. inputs/ has their files.")
    return needs


def _command(
    dossier: Dossier, inputs: tuple[InputFile, ...], options: dict[str, Any]
) -> tuple[str, ...] | None:
    sent = list(zip(inputs, dossier.uploads, strict=True))
    files = [(file, File(file.path, upload.content)) for file, upload in sent if file.field != "body"]
    if files:
        tables = {file.field: content for file, content in files if file.field != "layers"}
        given = Inputs(**tables, layers=[content for file, content in files if file.field == "layers"])
        paths = (file.path if file.field == "edges" else f"--{file.field}={file.path}" for file, _ in files)
        command = ("linkcast", "predict", *paths, *_flags(options), "--out=again")
    elif sent:
        [(request, upload)] = sent
        given = decode_json(JsonBody(upload.content))[0]
        command = (
            "curl",
            "-H",
            "Content-Type: application/json",
            "--data-binary",
            f"@{request.path}",
            SERVICE,
        )
    else:
        return None
    return command if _give_the_network(given, dossier) else None


def _give_the_network(inputs: Inputs, dossier: Dossier) -> bool:
    try:
        network = read(inputs, dossier.options).network
    except InputError:
        return False
    if len(network.layers) != len(dossier.network.layers):
        return False
    # A layer's label is no part of the ranking, and its file may have had to be renamed.
    layers = (
        replace(new, label=old.label) for new, old in zip(network.layers, dossier.network.layers, strict=True)
    )
    return dump_network(replace(network, layers=tuple(layers))) == dump_network(dossier.network)


def _flags(options: dict[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{'' if value else 'no-'}{flag}")
        else:
            flags += [f"--{flag}={each}" for each in (value if isinstance(value, list) else [value])]
    return flags
