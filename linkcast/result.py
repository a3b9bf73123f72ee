"""What a run of linkcast gives."""

from dataclasses import dataclass

import polars as pl

from linkcast.evaluation.report import Evaluation, Importances
from linkcast.reading.readback import ReadBack


@dataclass(frozen=True, eq=False)
class Result:
    network: ReadBack
    links: pl.DataFrame
    """`rank`, `source`, `target` and `score` of the kept pairs, best first."""
    candidates: int
    evaluation: Evaluation
    importances: Importances
    learner: bytes
    """The learner that made the ranking; `linkcast.stacking.stored.load_learner` reads it."""
