"""Describes every predictor. Run as a module, it prints the table in docs/predictors.md."""

from dataclasses import dataclass

from linkcast.ensemble import family as ensemble
from linkcast.network import Kind
from linkcast.predictors import PREDICTORS
from linkcast.predictors.declaration import ANY_SIZE, EVERY_KIND, Size
from linkcast.predictors.references import family as references
from linkcast_schemas.options import Method

DECLARED = (*PREDICTORS, *ensemble.predictors, *references.predictors)


@dataclass(frozen=True)
class PredictorEntry:
    name: str
    label: str
    family: str
    formula: str
    source: str
    kinds: tuple[Kind, ...]
    methods: tuple[Method, ...]
    """Those that use it on a network without layers."""
    temporal_methods: tuple[Method, ...]
    sizes: tuple[Size, ...]


def catalogue() -> list[PredictorEntry]:
    return [
        PredictorEntry(
            p.name, p.label, p.family, p.formula, p.source, p.kinds, p.methods, p.temporal, p.sizes
        )
        for p in DECLARED
    ]


def table() -> str:
    rows = ["| family | predictor | definition | static | temporal | only for |", "|---|---|---|---|---|---|"]
    for p in DECLARED:
        name = f"`{p.name}`" if p.level == "pair" else f"`{p.name}` (each end)"
        limits = (*(() if p.kinds == EVERY_KIND else p.kinds), *(() if p.sizes == ANY_SIZE else p.sizes))
        cells = (p.family, name, p.formula, *map(", ".join, (p.methods, p.temporal, limits)))
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table())
