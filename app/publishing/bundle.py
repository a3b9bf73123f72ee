"""Everything about a job in one ZIP file, as a Frictionless Data Package."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from io import BytesIO
from pathlib import PurePosixPath
from textwrap import fill, indent
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import polars as pl

from linkcast.network.storage import dump_network
from linkcast_app.exports import EVALUATION, READBACK, as_csv
from linkcast_app.publishing.dossier import Dossier
from linkcast_app.publishing.figures.drawing import Drawing
from linkcast_app.publishing.graphml import graphml
from linkcast_app.publishing.methods import citations, methods
from linkcast_app.publishing.provenance import PROVENANCE, Provenance, provenance
from linkcast_app.publishing.report import report_html
from linkcast_app.publishing.tables import Table, tables
from linkcast_app.publishing.text import printable

FIELD_TYPES = {
    pl.Int64: "integer",
    pl.Float64: "number",
    pl.Boolean: "boolean",
    pl.String: "string",
    pl.Null: "number",
}


@dataclass(frozen=True)
class Resource:
    path: str
    description: str
    content: bytes
    details: dict[str, Any] = field(default_factory=lambda: {"type": "file"})
    """A validator checks only the size and hash of a `file`, so an input may be as untidy as it was sent."""


def bundle_zip(dossier: Dossier, figures: dict[str, Drawing]) -> bytes:
    origin, file, described = provenance(dossier), BytesIO(), []
    with ZipFile(file, "w") as archive:

        def add(path: str, content: bytes) -> None:
            entry = ZipInfo(path, dossier.finished_at.timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED, compresslevel=3)

        for resource in _resources(dossier, figures, origin):
            add(resource.path, resource.content)
            described.append(_descriptor(resource))
        add("README.txt", _readme(origin, described))
        package = {
            "profile": "data-package",
            "name": "-".join(filter(None, ["linkcast", dossier.origin.job or "result"])),
            "title": f"Predicted links: {dossier.name}",
            "created": dossier.finished_at.isoformat(timespec="seconds"),
            "resources": described,
        }
        add("datapackage.json", json.dumps(package, indent=2).encode())
    return file.getvalue()


def _resources(dossier: Dossier, figures: dict[str, Drawing], origin: Provenance) -> Iterator[Resource]:
    cited = (f"{citation.full} https://doi.org/{citation.doi}" for citation in citations(dossier))
    exact = BytesIO()
    dossier.links.write_parquet(exact)
    yield Resource("report.html", "The report. Start here.", report_html(dossier, figures))
    yield Resource("methods.txt", "A methods paragraph, with citations.", _text(methods(dossier), *cited))
    yield Resource(
        "provenance.json",
        "Inputs and their hashes, options, seed and versions.",
        PROVENANCE.dump_json(origin, indent=2),
    )
    yield Resource(
        "network.graphml", "Observed and predicted links, for Gephi or Cytoscape.", graphml(dossier)
    )
    yield from map(_tabular, tables(dossier))
    yield Resource(
        "data/ranking.parquet", "The ranking, with names exactly as they were read.", exact.getvalue()
    )
    yield Resource(
        "data/evaluation.json",
        "The whole evaluation, with its warnings.",
        EVALUATION.dump_json(dossier.evaluation),
    )
    yield Resource(
        "data/readback.json", "What was understood from the input.", READBACK.dump_json(dossier.readback)
    )
    yield Resource("data/network.npz", "The network as the job ran on it.", dump_network(dossier.network))
    for number, reference in enumerate(dossier.network.references, 1):
        yield Resource(
            f"data/reference-{number:03}.npz", "A network that it learnt from.", dump_network(reference)
        )
    for name, drawing in figures.items():
        yield Resource(f"figures/{name}.svg", f"{drawing.title}. {drawing.caption}", drawing.svg)
    for file, upload in zip(origin.inputs, dossier.uploads, strict=True):
        yield Resource(file.path, f"The {file.field}, exactly as sent.", upload.content)


def _tabular(table: Table) -> Resource:
    fields = [{"name": name, "type": FIELD_TYPES[type(kind)]} for name, kind in table.rows.schema.items()]
    details = {
        "name": table.name,
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "lineTerminator": "\n", "quoteChar": '"', "doubleQuote": True},
        "schema": {"fields": fields},
    }
    return Resource(f"data/{table.name}.csv", table.description, as_csv(table.rows), details)


def _descriptor(resource: Resource) -> dict[str, Any]:
    path = PurePosixPath(resource.path)
    return {
        "name": path.parent.name if path.is_relative_to("inputs") else path.name,
        "path": resource.path,
        "description": resource.description,
        "bytes": len(resource.content),
        "hash": f"sha256:{sha256(resource.content).hexdigest()}",
    } | resource.details


def _readme(origin: Provenance, resources: list[dict[str, Any]]) -> bytes:
    others = "".join(f" --references {job}.zip" for job in origin.origin.references)
    again = ["To submit the inputs and options of provenance.json again, you also need:", *origin.needs]
    if origin.command:
        again = [
            "To submit the inputs and options again, run this in the unpacked folder:",
            f"    {shlex.join(origin.command)}",
        ]
    return _text(
        f"Predicted links: {origin.name}",
        f"Made by linkcast {origin.versions['linkcast']}. In the CSV files, a name that a spreadsheet "
        "would run as a formula has an apostrophe before it.",
        "To compute the ranking afresh and compare it with this one"
        f"{', with the bundle of each reference job' if others else ''}:",
        f"    linkcast reproduce bundle.zip{others}",
        *again,
        *(f"{each['path']}\n{indent(fill(each['description'], 100), '    ')}" for each in resources),
    )


def _text(*paragraphs: str) -> bytes:
    return printable("\n\n".join(paragraphs) + "\n").encode()
