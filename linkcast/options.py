"""Every option of a job, declared once for the library, the service and the command line."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field, ValidationError, field_validator

from linkcast.errors import InputError
from linkcast.reading.options import ReadingOptions

Method: TypeAlias = Literal["stack", "paper"]
Missingness: TypeAlias = Literal["uniform", "rare", "consumers"]
Member: TypeAlias = Literal["tensorial_sbm", "time_series", "e_lstm_d"]


class Options(ReadingOptions):
    method: Method = Field("stack", description="`stack`, or `paper` for the published procedure.")
    folds: int = Field(5, ge=0, le=20, description="Cross-validation folds of the AUC report; 0 skips it.")
    repeats: int = Field(1, ge=1, le=20, description="How many times the cross-validation is run.")
    ablation: bool = Field(True, description="With traits, also evaluate structure alone and traits alone.")
    seed: int = Field(0, ge=0, lt=2**32, description="The same input and seed give the same result.")
    top: int = Field(1_000_000, ge=1, le=10_000_000, description="How many ranked pairs to keep.")
    missing_fraction: float = Field(
        0.2, ge=0.001, le=0.99, description="Share of real links assumed unobserved. Scales scores only."
    )
    missingness: Missingness = Field(
        "uniform",
        description="Which links go unobserved: any (`uniform`), mostly those of `rare` nodes, or most of "
        "those of some `consumers`. Links are hidden that way to test and to train.",
    )
    search: int = Field(
        6, ge=2, le=24, description="With layers and `method=paper`: how many to train on (u)."
    )
    flow: int = Field(3, ge=1, le=8, description="With layers and `method=paper`: how many to stack (q).")
    ensemble: tuple[Member, ...] = Field(
        (), description="With layers: further models to stack as predictors."
    )

    @field_validator("ensemble", mode="before")
    @classmethod
    def _one_or_several(cls, members: Any) -> Any:
        return (members,) if isinstance(members, str) else members

    @field_validator("folds")
    @classmethod
    def _leaves_links_to_learn_from(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("one fold would hide every link; use 2 or more, or 0 to skip the report")
        return folds

    @classmethod
    def parse(cls, fields: Mapping[str, Any], other_fields: Iterable[str] = ()) -> Self:
        """Options from what a user typed. `other_fields` are names to suggest besides our own."""
        for name in fields:
            if name not in cls.model_fields:
                raise InputError(_unknown(name, [*cls.model_fields, *other_fields]))
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = (
                f"{fault['loc'][0]}={fault['input']!r:.80}: {fault['msg'].removeprefix('Value error, ')}."
                for fault in error.errors()
            )
            raise InputError(" ".join(faults)) from None


def _unknown(name: str, known: list[str]) -> str:
    nearest = get_close_matches(name[:80].lower(), known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The fields are: {', '.join(sorted(known))}."
    return f"There is no field {name!r:.80}. {hint}"
