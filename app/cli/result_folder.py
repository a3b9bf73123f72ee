"""The files that `linkcast predict --out` writes."""

from collections.abc import Callable, Iterable
from pathlib import Path

from app import exports
from linkcast.errors import InputError
from linkcast.options import Options
from linkcast.result import Result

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
}
_OPTIONS = "options.json"


def prepare_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Find out before the computation whether its results can go here."""
    folder.mkdir(parents=True, exist_ok=True)
    existing = [folder / name for name in (*_WRITERS, _OPTIONS) if (folder / name).exists()]
    for file in inputs:
        if any(file.samefile(path) for path in existing):
            raise InputError(f"The results would overwrite {file}. Give --out another folder.")


def write_results(folder: Path, result: Result, options: Options) -> None:
    for name, write in _WRITERS.items():
        write(folder / name, result)
    (folder / _OPTIONS).write_text(options.model_dump_json(indent=2), encoding="utf-8")
