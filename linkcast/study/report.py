"""What a study is made from. Importing this loads no statistics."""

from dataclasses import dataclass, field
from typing import Self, TypeAlias

from linkcast.results.result import Result

Properties: TypeAlias = dict[str, float | None]

MODELS = ("full", "structure", "traits")
METRICS = ("roc_auc", "pr_auc")


@dataclass(frozen=True)
class NumericProperties:
    """Of one trait. Which scale is used is settled for the whole study, so both are kept."""

    plain: Properties
    logged: Properties
    """Empty unless every value is positive."""
    log_scale: bool


@dataclass(frozen=True)
class NetworkProperties:
    general: Properties
    numeric: dict[str, NumericProperties] = field(default_factory=dict)


@dataclass(frozen=True)
class Observation:
    """One network of a study."""

    properties: Properties
    aucs: dict[str, float]
    """Named as in `full_roc_auc`. Empty without cross-validation."""
    importances: dict[str, float] = field(default_factory=dict)
    """By predictor."""
    families: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result, properties: Properties) -> Self:
        every = result.evaluation.models | result.evaluation.baselines
        scores = [(name, every[name]) for name in (*MODELS, "nodes_alone") if name in every]
        return cls(
            properties,
            {f"{model}_{metric}": getattr(score, metric) for model, score in scores for metric in METRICS},
            {item.predictor: item.importance for item in result.importances.items},
            {item.family: item.importance for item in result.importances.families},
        )


def on_one_scale(networks: list[NetworkProperties]) -> list[Properties]:
    """A trait that any network compares by logarithms is given so for all, or their means would not mix."""
    logged = {name for each in networks for name, trait in each.numeric.items() if trait.log_scale}
    return [
        each.general
        | {
            f"{statistic}:log10({name})" if name in logged else f"{statistic}:{name}": value
            for name, trait in each.numeric.items()
            for statistic, value in (trait.logged if name in logged else trait.plain).items()
        }
        for each in networks
    ]
