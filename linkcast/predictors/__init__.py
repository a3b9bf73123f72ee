"""Every predictor, by family."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkcast.network import Kind
from linkcast.options import Method
from linkcast.predictors import (
    centrality,
    low_rank,
    nearest,
    neighbourhood,
    niche,
    paths,
    ridge,
    soft_neighbours,
    trait_distance,
)
from linkcast.predictors.declaration import Predictor

Model: TypeAlias = Literal["full", "structure", "traits"]

MODULES = (neighbourhood, paths, low_rank, centrality, nearest, trait_distance, ridge, soft_neighbours, niche)
PREDICTORS: tuple[Predictor, ...] = tuple(p for module in MODULES for p in module.family.predictors)


@dataclass(frozen=True)
class PredictorEntry:
    name: str
    label: str
    family: str
    formula: str
    source: str
    kinds: tuple[Kind, ...]
    methods: tuple[Method, ...]


def catalogue() -> list[PredictorEntry]:
    return [
        PredictorEntry(p.name, p.label, p.family, p.formula, p.source, p.kinds, p.methods) for p in PREDICTORS
    ]


def select(method: Method, kind: Kind, model: Model) -> list[Predictor]:
    """The predictors of one model. Without traits, the model is `structure`."""
    fitting = [p for p in PREDICTORS if method in p.methods and kind in p.kinds]
    if model == "full":
        return [p for p in fitting if not p.without_traits_only]
    return [p for p in fitting if p.uses == ("links" if model == "structure" else "traits")]
