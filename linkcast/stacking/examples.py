"""What a learner is trained on."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Flags, Floats
from linkcast.predictors.columns import Column
from linkcast.predictors.declaration import Predictor


@dataclass(frozen=True, eq=False)
class Examples:
    columns: tuple[Column, ...]
    values: Floats
    """One row for each column, and one column for each example."""
    is_link: Flags
    weight: Floats
    """How many pairs each example stands for, since most are left out by sampling."""

    @classmethod
    def join(cls, parts: Sequence[Examples]) -> Examples:
        return cls(
            parts[0].columns,
            np.hstack([part.values for part in parts]),
            np.concatenate([part.is_link for part in parts]),
            np.concatenate([part.weight for part in parts]),
        )

    def of(self, predictors: Collection[Predictor]) -> Examples:
        rows = [row for row, column in enumerate(self.columns) if column.predictor in predictors]
        return replace(self, columns=tuple(self.columns[row] for row in rows), values=self.values[rows])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)
