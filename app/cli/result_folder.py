"""The files that `linkcast predict --out` writes."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from linkcast.reading import Inputs
from linkcast.result import Result
from linkcast_app import exports
from linkcast_app.submission.messages import Upload
from linkcast_schemas.errors import InputError

# The ranking is not called links.csv, which is what most people call their input.
_WRITERS: dict[str, Callable[[Path, Result], object]] = {
    "ranking.csv": lambda path, result: path.write_bytes(exports.as_csv(result.links)),
    "ranking.parquet": lambda path, result: result.links.write_parquet(path),
    "evaluation.csv": lambda path, result: path.write_bytes(exports.evaluation_csv(result.evaluation)),
    "evaluation.json": lambda path, result: path.write_bytes(exports.EVALUATION.dump_json(result.evaluation)),
    "importances.csv": lambda path, result: path.write_bytes(exports.importances_csv(result.importances)),
    "importances.json": lambda path, result: path.write_bytes(
        exports.IMPORTANCES.dump_json(result.importances)
    ),
    "readback.json": lambda path, result: path.write_bytes(exports.READBACK.dump_json(result.network)),
    "options.json": lambda path, result: path.write_text(result.options.model_dump_json(indent=2), "utf-8"),
}
# Nor is the graph called network.graphml, which may well be the input.
_REPORT, _BUNDLE, _GRAPH = _DOCUMENTS = "report.html", "bundle.zip", "predicted.graphml"


def make_folder(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Find out before the wait whether files of these names can go here."""
    folder.mkdir(parents=True, exist_ok=True)
    existing = [folder / name for name in names if (folder / name).exists()]
    for file in inputs:
        if any(file.samefile(path) for path in existing):
            raise InputError(f"The results would overwrite {file}. Give --out another folder.")


def prepare_folder(folder: Path, inputs: Inputs, references: Sequence[Inputs]) -> tuple[Upload, ...]:
    """Also copies the inputs, for the bundle."""
    files = [*_files(inputs), *(each for reference in references for each in _files(reference, "reference-"))]
    make_folder(folder, (*_WRITERS, *_DOCUMENTS), (file for _, file in files))
    return tuple(Upload(field, file.name, file.read_bytes()) for field, file in files)


def _files(inputs: Inputs, prefix: str = "") -> list[tuple[str, Path]]:
    given = [("edges", inputs.edges), *(("layers", layer) for layer in inputs.layers or ())]
    given += [("traits", inputs.traits), ("absences", inputs.absences), ("pairs", inputs.pairs)]
    paths = ((prefix + field, Path(path).expanduser()) for field, path in given if path)
    # A pipe has been read already, and cannot be read again.
    return [(field, path) for field, path in paths if path.is_file()]


def write_results(folder: Path, result: Result, uploads: tuple[Upload, ...]) -> None:
    for name, write in _WRITERS.items():
        write(folder / name, result)

    # Matplotlib is slow to import, and a mistake in the input should not wait for it.
    from linkcast_app.publishing.bundle import bundle_zip
    from linkcast_app.publishing.dossier import Dossier
    from linkcast_app.publishing.figures import draw_figures
    from linkcast_app.publishing.graphml import graphml
    from linkcast_app.publishing.report import report_html

    dossier = Dossier.of(result, uploads[0].name if uploads else "network", uploads)
    figures = draw_figures(dossier)
    (folder / _REPORT).write_bytes(report_html(dossier, figures))
    (folder / _GRAPH).write_bytes(graphml(dossier))
    (folder / _BUNDLE).write_bytes(bundle_zip(dossier, figures))
