"""A batch as tables for a spreadsheet."""

from dataclasses import asdict

import polars as pl

from linkcast.study.report import METRICS, MODELS, Study
from linkcast_app.batch_schemas import Batch
from linkcast_app.exports import as_csv

AUCS = [f"{model}_{metric}" for metric in METRICS for model in MODELS]
REGRESSION_COLUMNS = [
    *("model", "metric", "property", "networks", "coefficient", "standard_error"),
    *("low", "high", "z", "p", "p_adjusted"),
]


def networks_csv(batch: Batch) -> bytes:
    rows = [
        each.model_dump() | each.aucs | each.properties | {"error": each.error and each.error.message}
        for each in batch.networks
    ]
    properties = dict.fromkeys(name for each in batch.networks for name in each.properties)
    return _csv(rows, ["name", "job", "status", "nodes", "links", *AUCS, *properties, "error"])


def regressions_csv(study: Study) -> bytes:
    rows = [asdict(each) | {"low": each.interval[0], "high": each.interval[1]} for each in study.regressions]
    return _csv(rows, REGRESSION_COLUMNS)


def _csv(rows: list[dict[str, object]], columns: list[str]) -> bytes:
    return as_csv(pl.DataFrame({name: [row.get(name) for row in rows] for name in columns}))
