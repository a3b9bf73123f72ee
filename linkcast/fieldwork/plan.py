"""What to sample next, for a budget of pairs or of consumers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import polars as pl

from linkcast.feasibility import MIN_LINKS
from linkcast.network import Kind, Network
from linkcast.reading.phrases import counted, listed
from linkcast_schemas.errors import InputError
from linkcast_schemas.fieldwork import SamplingPlan, Unit
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice, ReadBack
from linkcast_schemas.results import Meaning

LIKELY_LINKS = 10
AS_THE_REFERENCES = "Links expected if this network is like its references, and is sampled as they were."


@dataclass(frozen=True, eq=False)
class Plan:
    unit: Unit
    items: pl.DataFrame
    """Rows of the ranking; or `consumer`, `expected_links` and `likely`, a list of its best rows."""
    expected_links: float | None
    """None where scores are not probabilities."""
    basis: str
    """What the expectation takes for granted, in words."""
    warnings: tuple[Notice, ...]

    def table(self) -> pl.DataFrame:
        """Flat, for a field sheet: a consumer's likely partners share one cell."""
        if self.unit == "pair":
            return self.items
        partners = [
            "; ".join(link["target" if link["source"] == consumer else "source"] for link in likely)
            for consumer, likely in self.items.select("consumer", "likely").iter_rows()
        ]
        return self.items.with_columns(likely=pl.Series(partners, dtype=pl.String)).with_row_index(
            "priority", 1
        )

    def summary(self) -> SamplingPlan:
        """As the service gives it."""
        return SamplingPlan.model_validate(vars(self) | {"items": self.items.to_dicts()})


def plan_sampling(
    ranking: pl.DataFrame,
    budget: int,
    unit: Unit,
    *,
    kind: Kind,
    candidates: int,
    options: Options,
    meaning: Meaning,
    side: Literal["target", "source"] = "target",
    new_only: bool = False,
    basal: Collection[str] = (),
) -> Plan:
    """The work of `Result.plan`. `basal` is from `basal_species`."""
    for field, value, known in (("unit", unit, get_args(Unit)), ("side", side, ("target", "source"))):
        if value not in known:
            raise InputError(f"{field}={value!r:.80}: give {' or '.join(map(repr, known))}.")
    if budget < 1:
        raise InputError(f"budget={budget}: a plan takes at least 1.")
    warnings = [_cut(ranking.height, candidates, unit, options)] if ranking.height < candidates else []
    temporal = "seen_before" in ranking.columns
    if new_only and temporal:
        ranking = ranking.filter(~pl.col("seen_before"))
    if unit == "pair":
        items = ranking.head(budget)
    elif kind == "undirected":
        items = _best_consumers(_shared_out(ranking, budget), budget, ranking.columns)
    else:
        items = _best_consumers(ranking.with_columns(consumer=side), ranking.height, ranking.columns)
        if side == "target":
            items = _without_basal(items, budget, basal, meaning, warnings)
        items = items.head(budget)
    if items.height < budget:
        message = f"The budget is {budget:,}, but the ranking gives only {counted(items.height, unit)}."
        warnings.append(Notice("budget_unspent", message))

    if meaning == "vote":
        message = (
            "With method=paper a score is a vote, not a probability. Votes set the order, "
            "but do not say how many links to expect. For that, run the job with method=stack."
        )
        items = items if unit == "pair" else items.with_columns(expected_links=pl.lit(None, pl.Float64))
        return Plan(unit, items, None, "Ordered by votes.", (Notice("not_calibrated", message), *warnings))
    expected = float(items["score" if unit == "pair" else "expected_links"].sum())
    basis = AS_THE_REFERENCES if meaning == "link" and not temporal else _basis(options, temporal, new_only)
    return Plan(unit, items, expected, basis, tuple(warnings))


def basal_species(network: Network, readback: ReadBack) -> list[str]:
    """Those of a food web that are eaten and have no recorded resource. A handful of links cannot tell."""
    if not readback.feeding or network.kind != "directed" or len(network.links) < MIN_LINKS:
        return []
    return [network.names[node] for node in np.setdiff1d(network.links.source, network.links.target)]


def _best_consumers(ranking: pl.DataFrame, budget: int, columns: list[str]) -> pl.DataFrame:
    return (
        ranking.group_by("consumer")
        .agg(expected_links=pl.col("score").sum(), likely=pl.struct(columns).head(LIKELY_LINKS))
        .sort("expected_links", "consumer", descending=[True, False])
        .head(budget)
    )


def _without_basal(
    items: pl.DataFrame, budget: int, basal: Collection[str], meaning: Meaning, warnings: list[Notice]
) -> pl.DataFrame:
    """Algae have no stomach. An animal whose diet was never sampled looks the same, but for its scores."""
    idle = pl.col("consumer").is_in(list(basal))
    if meaning != "vote":
        idle &= pl.col("expected_links") < 1
    if passed_over := items.head(budget).filter(idle)["consumer"].to_list():
        message = (
            f"Left out as basal, being eaten but not recorded to eat: {listed(passed_over)}. "
            "If one is an animal whose diet was never sampled, it is worth sampling too."
        )
        warnings.append(Notice("basal_left_out", message))
    return items.filter(~idle)


def _shared_out(ranking: pl.DataFrame, budget: int) -> pl.DataFrame:
    """Either end shows an undirected link, so nodes are picked in turn, each for the pairs still left."""
    count, names = ranking.height, pl.concat([ranking["source"], ranking["target"]])
    node = names.rank("dense").to_numpy().astype(np.int64) - 1
    score = ranking["score"].to_numpy()
    gain = np.bincount(node, np.tile(score, 2))
    by_node, starts = np.argsort(node), np.append(0, np.cumsum(np.bincount(node)))
    sampled_end = np.full(count, -1)
    for _ in range(min(budget, len(gain))):
        best = int(gain.argmax())
        ends = by_node[starts[best] : starts[best + 1]]
        ends = ends[sampled_end[ends % count] < 0]
        sampled_end[ends % count] = ends
        gain[node[(ends + count) % (2 * count)]] -= score[ends % count]
        gain[best] = -np.inf
    shown = sampled_end >= 0
    return ranking.filter(shown).with_columns(consumer=names.gather(sampled_end[shown]))


def _cut(ranked: int, candidates: int, unit: Unit, options: Options) -> Notice:
    cause = "`top`" if ranked == options.top else "`pairs`, or to a large network's shortlist"
    effect = (
        "The plan chooses among those alone."
        if unit == "pair"
        else "The rest count as zero, so the expected links are too low and the order may be off."
    )
    return Notice(
        "partial_ranking",
        f"Only {ranked:,} of {candidates:,} candidates are ranked, owing to {cause}. {effect}",
    )


def _basis(options: Options, temporal: bool, new_only: bool) -> str:
    if temporal and options.predict != "last":
        which = "that no earlier layer had" if new_only else "recurring ones included"
        return f"Links expected in the next layer, {which}, if it is sampled as the earlier ones were."
    return (
        f"Links expected if {100 * options.missing_fraction:g}% of the real ones are unobserved "
        "(missing_fraction), and sampling shows every link that it could."
    )
