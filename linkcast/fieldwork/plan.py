"""What to sample next: some pairs, some nodes, or so much effort on each."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkcast.arrays import Flags, Floats, Indices
from linkcast.feasibility import MIN_LINKS
from linkcast.fieldwork.effort import STEPS, Sampling, past_effort, returns
from linkcast.ranked import Ranked
from linkcast.reading.headings import SIDES
from linkcast.reading.later.plan_sheet import OWN, pair_headings
from linkcast.reading.phrases import counted, listed
from linkcast_schemas.errors import InputError
from linkcast_schemas.fieldwork import PlanRequest, SamplingPlan, Unit
from linkcast_schemas.options import End
from linkcast_schemas.readback import Notice
from linkcast_schemas.words import Words

LIKELY_LINKS = 10
AS_THE_REFERENCES = "Links expected if this network is like its references, and is sampled as they were."
NOT_CALIBRATED = (
    "In the published method a score is a vote, not a probability. Votes set the order, "
    "but do not say how many links to expect. For that, run the job with linkcast's own method."
)


@dataclass(frozen=True, eq=False)
class Plan:
    unit: Unit
    items: pl.DataFrame
    """Rows of the ranking; or `consumer`, any `effort`, `expected_links` and `likely`, its best rows."""
    expected_links: float | None
    """None where scores are not probabilities."""
    basis: str
    """What the expectation takes for granted, in words."""
    warnings: tuple[Notice, ...]
    role: str
    """What the nodes to sample are called."""
    words: Words

    def table(self, roles: bool = False) -> pl.DataFrame:
        """A sheet for the field. With `found` filled in, `verify` and a follow-up job read it.

        With `roles`, a pair's two columns are headed in the user's words and not `source` and `target`.
        """
        items = self.items
        if roles and self.unit == "pair":
            items = items.rename(dict(zip(SIDES, pair_headings(self.words), strict=True)))
        if self.unit == "consumer":
            partners = [
                "; ".join(
                    f"{link['target' if link['source'] == node else 'source']} ({link['score']:.2g})"
                    for link in likely
                )
                for node, likely in items.select("consumer", "likely").iter_rows()
            ]
            items = items.with_columns(likely=pl.Series(partners, dtype=pl.String))
            items = items.rename({"consumer": self.role}).with_row_index("priority", 1)
        figures = [name for name in ("score", "find_chance", "expected_links") if name in items.columns]
        return items.with_columns(pl.col(figures).round_sig_figs(3), found=pl.lit(None, pl.String))

    def summary(self) -> SamplingPlan:
        """As the service gives it."""
        return SamplingPlan.model_validate(vars(self) | {"items": self.items.to_dicts()})


def plan_sampling(job: Ranked, asked: PlanRequest) -> Plan:
    """The work of `Result.plan`."""
    in_effort = bool(asked.effort or asked.total_effort)
    unit: Unit = asked.unit or ("consumer" if in_effort else "pair")
    network, ranking = job.observed, job.links
    side = asked.side or network.survey.effort_of
    if in_effort:
        _require_effort_applies(job, asked)
    warnings = [_cut(job, unit)] if ranking.height < job.candidates else []
    if asked.new_only and network.labels:
        ranking = ranking.filter(~pl.col("seen_before"))
    items = ranking.head(asked.budget) if unit == "pair" else _nodes(job, ranking, asked, side, warnings)
    if items.height < asked.budget and not asked.total_effort:
        message = f"The budget is {asked.budget:,}, but the ranking gives only {counted(items.height, unit)}."
        warnings.append(Notice("budget_unspent", message))
    role = _role(job, side)
    if job.meaning == "vote":
        items = items if unit == "pair" else items.with_columns(expected_links=pl.lit(None, pl.Float64))
        return Plan(
            unit,
            items,
            None,
            "Ordered by votes.",
            (Notice("not_calibrated", NOT_CALIBRATED), *warnings),
            role,
            job.network.words,
        )
    expected = float(items["score" if unit == "pair" else "expected_links"].sum())
    return Plan(
        unit, items, expected, _basis(job, asked, items, side), tuple(warnings), role, job.network.words
    )


def _require_effort_applies(job: Ranked, asked: PlanRequest) -> None:
    field = "effort" if asked.effort else "total_effort"
    if asked.effort and asked.total_effort:
        raise InputError(
            "Give either effort, which each node gets, or total_effort, which is divided among them."
        )
    if asked.unit == "pair":
        raise InputError(f"{field} is spent on nodes. Leave out unit, or make it consumer.")
    if not job.is_survey:
        raise InputError(
            f"{field} needs a job that knows how often each link was seen: one with counts or samples, the "
            f"default method and no layers. Leave {field} out."
        )


def _nodes(
    job: Ranked, ranking: pl.DataFrame, asked: PlanRequest, side: End, warnings: list[Notice]
) -> pl.DataFrame:
    total, turns = asked.total_effort, asked.budget
    # Half a stomach cannot be opened, so a whole total is handed out in whole parts.
    whole = bool(total and total == int(total))
    if total:
        turns = min(STEPS, int(total)) if whole else STEPS
    each = total / turns if total else asked.effort
    sampling = _sampling(job, ranking, side, each, asked.budget, warnings)
    taken, found = sampling.spend(turns, asked.budget, once_each=not total)
    # Without direction, a pair stands under the first of its nodes that shows all there is to find.
    nothing = ranking["score"].to_numpy()[sampling.row] == 0
    shown = np.flatnonzero((taken[sampling.node] > 0) & ((found > 0) | nothing | job.is_survey))
    shown = shown[np.argsort(sampling.row[shown], kind="stable")]
    items: pl.DataFrame = (
        ranking[sampling.row[shown]]
        .select(likely=pl.struct(pl.all()), node=sampling.node[shown], expected_links=found[shown])
        .group_by("node")
        .agg(pl.sum("expected_links"), pl.col("likely").head(LIKELY_LINKS))
        .sort(pl.col("expected_links").round(11), "node", descending=[True, False])
    )
    names = pl.Series("consumer", job.observed.names, pl.String).gather(items["node"])
    if not each:
        return items.select(names, "expected_links", "likely")
    effort = taken[items["node"].to_numpy()] * each
    effort = np.diff(np.cumsum(effort).round(), prepend=0) if whole else effort
    return items.select(names, pl.Series("effort", effort), "expected_links", "likely")


def _sampling(
    job: Ranked, ranking: pl.DataFrame, side: End, each: float | None, budget: int, warnings: list[Notice]
) -> Sampling:
    """A turn is `each`, or as much again. Without counts or samples, one turn shows every real link."""
    network, pairs, rows = job.observed, job.pairs_of(ranking), np.arange(ranking.height)
    node, other = getattr(pairs, side), getattr(pairs.reversed(), side)
    if network.kind == "undirected":
        node, other, rows = np.append(node, other), np.append(other, node), np.tile(rows, 2)
    if not job.is_survey:
        score: Floats = ranking["score"].to_numpy()
        kept = _without_basal(job, node, score[rows], side, budget, warnings)
        return Sampling(
            node[kept], rows[kept], np.ones(kept.sum()), lambda row, effort: score[row] * (effort > 0)
        )
    past = past_effort(network, side)[0]
    kept = past[node] > 0
    if len(unsampled := np.setdiff1d(node[~kept], _basal(job, side))):
        message = (
            f"Left out {listed(network.names[k] for k in unsampled)}: nothing shows what effort on them "
            "finds. One that was never sampled may be the most worth sampling."
        )
        warnings.append(Notice("never_sampled", message))
    node, other = node[kept], other[kept]
    # Watching either of two nodes shows the link between them.
    watched = past[node] + past[other] * (network.kind == "undirected" and network.records.effort.any())
    return Sampling(node, rows[kept], (each or past[node]) / watched, returns(ranking))


def _basal(job: Ranked, side: End) -> Indices:
    """The species of a food web that are eaten and have no recorded resource. A few links cannot tell."""
    network = job.observed
    applies = (
        side == "target"
        and job.network.feeding
        and network.kind == "directed"
        and len(network.links) >= MIN_LINKS
    )
    return np.setdiff1d(network.links.source, network.links.target) if applies else np.zeros(0, np.int64)


def _without_basal(
    job: Ranked, node: Indices, scores: Floats, side: End, budget: int, warnings: list[Notice]
) -> Flags:
    """Algae have no stomach. An animal whose diet was never sampled looks the same, but for its scores."""
    basal, worth = _basal(job, side), np.bincount(node, scores, job.observed.size)
    idle = basal if job.meaning == "vote" else basal[worth[basal] < 1]
    best = np.argsort(-worth, kind="stable")[:budget]
    if len(passed_over := best[np.isin(best, idle) & np.isin(best, node)]):
        message = (
            "Left out as basal, being eaten but not recorded to eat: "
            f"{listed(job.observed.names[each] for each in passed_over)}. "
            "If one is an animal whose diet was never sampled, it is worth sampling too."
        )
        warnings.append(Notice("basal_left_out", message))
    return ~np.isin(node, idle)


def _role(job: Ranked, side: End) -> str:
    """It heads a column of the sheet, and so must differ from the others."""
    role = job.network.words.at(None if job.network.kind == "undirected" else side).one
    return ("consumer" if side == "target" else "source") if role.lower() in {*OWN, "found"} else role


def _cut(job: Ranked, unit: Unit) -> Notice:
    cause = (
        f"top={job.options.top}"
        if job.links.height == job.options.top
        else "a list of pairs, or a large network's shortlist"
    )
    effect = (
        "The plan chooses among those alone."
        if unit == "pair"
        else "The rest count as zero, so the expected links are too low and the order may be off."
    )
    return Notice(
        "partial_ranking",
        f"Only {job.links.height:,} of {job.candidates:,} candidates are ranked, owing to {cause}. {effect}",
    )


def _basis(job: Ranked, asked: PlanRequest, items: pl.DataFrame, side: End) -> str:
    if job.observed.is_forecast:
        which = "that no earlier layer had" if asked.new_only else "recurring ones included"
        return f"Links expected in the next layer, {which}, if it is sampled as the earlier ones were."
    if job.meaning == "link":
        return AS_THE_REFERENCES
    if job.is_survey and "expected_links" in items.columns:
        units = past_effort(job.observed, side)[1]
        spent, more = "as much sampling again of each", asked.effort or asked.total_effort
        if more:
            spent = f"{more:,.10g} more {units} {'of each' if asked.effort else 'in all'}"
        return f"New links expected from {spent}, with partners already known. Others may turn up too."
    basis = (
        f"Links expected if {100 * job.missing_fraction:.3g}% of the real ones are unobserved, "
        "and sampling shows every link that it could."
    )
    if job.is_survey:
        basis += f" As much of the same sampling again would find about {items['find_chance'].sum():.1f}."
    return basis
