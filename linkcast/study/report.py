"""What a study is made from and what it finds. Importing this loads no statistics."""

from dataclasses import dataclass, field
from typing import Self, TypeAlias

from linkcast.result import Result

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
        scores = result.evaluation.models.items()
        return cls(
            properties,
            {f"{model}_{metric}": getattr(score, metric) for model, score in scores for metric in METRICS},
            {item.predictor: item.importance for item in result.importances.items},
            {item.family: item.importance for item in result.importances.families},
        )


@dataclass(frozen=True)
class MeanScore:
    model: str
    metric: str
    networks: int
    mean: float
    sd: float | None
    best_in: int
    """Networks in which it was compared with other models, and none scored higher."""


@dataclass(frozen=True)
class MeanImportance:
    name: str
    networks: int
    """Those that had it. It counts as zero in the others, so that the means add up to 1."""
    mean: float


@dataclass(frozen=True)
class PairedTest:
    """A two-sided t-test of `first` less `second`, over the networks that have both."""

    metric: str
    first: str
    second: str
    networks: int
    difference: float
    interval: tuple[float, float]
    t: float
    p: float
    p_adjusted: float
    """Benjamini-Hochberg, within the metric."""


@dataclass(frozen=True)
class Regression:
    """A beta regression with a logit link, on one z-scored property."""

    model: str
    metric: str
    property: str
    networks: int
    coefficient: float
    standard_error: float
    interval: tuple[float, float]
    z: float
    p: float
    p_adjusted: float
    """Benjamini-Hochberg, over the properties of the model and metric."""


@dataclass(frozen=True)
class Study:
    networks: int
    scores: tuple[MeanScore, ...]
    importances: tuple[MeanImportance, ...]
    families: tuple[MeanImportance, ...]
    paired_tests: tuple[PairedTest, ...]
    regressions: tuple[Regression, ...]
    notes: tuple[str, ...]
    """What was left out, and why."""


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
