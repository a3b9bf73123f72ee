"""Results as the files that the service sends and the command line writes."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

import polars as pl
from pydantic import TypeAdapter

from linkcast_schemas.evaluation import Evaluation, FoldScore, Importances, PredictorImportance
from linkcast_schemas.readback import ReadBack

EVALUATION = TypeAdapter(Evaluation)
IMPORTANCES = TypeAdapter(Importances)
READBACK = TypeAdapter(ReadBack)

# Spreadsheets also take the full-width forms of = + - @.
_FORMULA = r"^([\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def as_csv(table: pl.DataFrame, header: bool = True) -> bytes:
    """CSV in which an apostrophe goes before any text that a spreadsheet would run as a formula."""
    headings = _escaped(pl.DataFrame({"heading": table.columns})).write_csv(
        include_header=False, line_terminator=","
    )
    rows = _escaped(table).write_csv(include_header=False)
    return (headings.removesuffix(",") + "\n" + rows if header else rows).encode()


def _escaped(table: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    would_run = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return table.with_columns(pl.when(would_run).then(pl.lit("'") + text).otherwise(text).name.keep())


def links_csv(chunks: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    return (as_csv(chunk, header=number == 0) for number, chunk in enumerate(chunks))


def evaluation_csv(evaluation: Evaluation) -> bytes:
    return as_csv(evaluation_table(evaluation))


def importances_csv(importances: Importances) -> bytes:
    return as_csv(importances_table(importances))


def evaluation_table(evaluation: Evaluation) -> pl.DataFrame:
    """One row for each fold of each model and baseline."""
    rows = [
        {"model": name, "role": role, "label": score.label} | _flat(fold)
        for role, scores in (("model", evaluation.models), ("baseline", evaluation.baselines))
        for name, score in scores.items()
        for fold in score.folds
    ]
    return _table(rows, ["model", "role", "label", "repeat", "fold", "roc_auc", "pr_auc"])


def importances_table(importances: Importances) -> pl.DataFrame:
    rows = [_flat(item) for item in importances.items]
    return _table(rows, ["predictor", "label", "family", "importance", "permutation"])


def _flat(record: FoldScore | PredictorImportance) -> dict[str, object]:
    """A nested field becomes a column for each of its parts, such as `precision_at_10`."""
    flat: dict[str, object] = {}
    for name, value in asdict(record).items():
        if isinstance(value, dict):
            flat |= {f"{name}_{part}": inner for part, inner in value.items()}
        elif value is not None:
            flat[name] = value
    return flat


def _table(rows: list[dict[str, object]], first: list[str]) -> pl.DataFrame:
    columns = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    return pl.DataFrame(rows, schema=columns, infer_schema_length=None)
