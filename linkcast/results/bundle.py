"""Everything about a result in one ZIP file, as a Frictionless Data Package."""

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

from linkcast.contributions import dump_contributions
from linkcast.network.storage import dump_network
from linkcast.results.data import ResultData
from linkcast.results.figures.drawing import Drawing
from linkcast.results.graphml import graphml
from linkcast.results.methods_text import citations, methods_paragraph
from linkcast.results.provenance import PROVENANCE, Provenance, provenance
from linkcast.results.report import report_html
from linkcast.results.tables import EVALUATION, IMPORTANCES, READBACK, Sheet, as_csv, sheets
from linkcast.results.text import printable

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


def bundle_zip(result: ResultData, figures: dict[str, Drawing]) -> bytes:
    origin, file, described = provenance(result), BytesIO(), []
    with ZipFile(file, "w") as archive:

        def add(path: str, content: bytes) -> None:
            entry = ZipInfo(path, result.finished_at.timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED, compresslevel=3)

        for resource in _resources(result, figures, origin):
            add(resource.path, resource.content)
            described.append(_descriptor(resource))
        add("README.txt", _readme(origin, described))
        package = {
            "profile": "data-package",
            "name": "-".join(filter(None, ["linkcast", result.origin.job or "result"])),
            "title": f"Predicted links: {result.name}",
            "created": result.finished_at.isoformat(timespec="seconds"),
            "resources": described,
        }
        add("datapackage.json", json.dumps(package, indent=2).encode())
    return file.getvalue()


def _resources(result: ResultData, figures: dict[str, Drawing], origin: Provenance) -> Iterator[Resource]:
    cited = (f"{citation.full} https://doi.org/{citation.doi}" for citation in citations(result))
    exact = BytesIO()
    result.links.write_parquet(exact)
    yield Resource("report.html", "The report. Start here.", report_html(result, figures))
    yield Resource(
        "methods.txt", "A methods paragraph, with citations.", _text(methods_paragraph(result), *cited)
    )
    yield Resource(
        "provenance.json",
        "Inputs and their hashes, options, seed and versions.",
        PROVENANCE.dump_json(origin, indent=2),
    )
    yield Resource(
        "network.graphml", "Observed and predicted links, for Gephi or Cytoscape.", graphml(result)
    )
    yield from map(_tabular, sheets(result))
    yield Resource(
        "data/ranking.parquet", "The ranking, with names exactly as they were read.", exact.getvalue()
    )
    yield Resource(
        "data/evaluation.json",
        "The whole evaluation, with its warnings.",
        EVALUATION.dump_json(result.evaluation),
    )
    yield Resource("data/importances.json", "All the importances.", IMPORTANCES.dump_json(result.importances))
    yield Resource(
        "data/contributions.parquet",
        "The contributions of every pair, from which linkcast explains it.",
        dump_contributions(result.contributions),
    )
    yield Resource(
        "data/readback.json", "What was understood from the input.", READBACK.dump_json(result.network)
    )
    yield Resource("data/network.npz", "The network as the job ran on it.", dump_network(result.observed))
    for number, reference in enumerate(result.observed.references, 1):
        yield Resource(
            f"data/reference-{number:03}.npz", "A network that it learnt from.", dump_network(reference)
        )
    for name, drawing in figures.items():
        yield Resource(f"figures/{name}.svg", f"{drawing.title}. {drawing.caption}", drawing.svg)
    for file, upload in zip(origin.inputs, result.uploads, strict=True):
        yield Resource(file.path, f"The {file.field}, exactly as sent.", upload.content)


def _tabular(table: Sheet) -> Resource:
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
