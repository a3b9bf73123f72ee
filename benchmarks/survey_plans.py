"""Plans in effort, against what that effort really found.

A job gets part of a survey. Its plan chooses among the nodes for which the rest holds enough effort, and is
held against the least-sampled of those nodes and against a random choice. The bend of the plan's curve was
chosen on other draws of these surveys.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import linkcast
from benchmarks.plan import found_by
from benchmarks.runner import Case, Row, run, show
from benchmarks.surveys import counted
from linkcast.results.result import Result
from linkcast_schemas.options import End

HOSTS = 10
GALLS = (200, 1000)
MORE = {"samples": (2, 10), "counts": (5, 40)}
"""Further samples that hold a node, or observations of it."""
CHOSEN = 0.2
"""Of the nodes, in surveys other than the galls."""


def cases(data: Path) -> Iterator[Case]:
    for share, draw in product((0.5, 0.125), range(100)):
        yield partial(galls, survey="galls", share=share, draw=draw)
    for folder, test in (("later", by_samples), ("counts", by_counts)):
        # One of the later surveys is of the same galls.
        names = [path.stem for path in sorted((data / "surveys" / folder).glob("*.csv"))]
        for name, share, draw in product(names, (0.5, 0.2), range(2)):
            if not name.startswith("kolpelke"):
                yield partial(test, survey=folder, name=name, share=share, draw=draw)


def galls(data: Path, share: float, draw: int, **_: object) -> Row:
    links = counted(data / "surveys/gallers/links.csv").drop("year")
    effort = pl.read_csv(data / "surveys/gallers/effort.csv").sample(fraction=1, shuffle=True, seed=draw)
    done, rest = effort[: int(len(effort) * share)], effort[int(len(effort) * share) :]
    first = links.join(done, "sample", "semi")
    done = done.join(first, "host", "semi")
    result = linkcast.predict(first, effort=done, folds=0, threads=1)
    past, rest = (each.rename({"host": "source"}) for each in (done, rest))
    later = links.rename({"host": "source", "parasitoid": "target"})
    return {"plans": [followed(result, "source", past, rest, later, more, HOSTS) for more in GALLS]}


def by_samples(data: Path, name: str, share: float, draw: int, **_: object) -> Row:
    survey = counted(data / f"surveys/later/{name}.csv").drop("part")
    samples = survey["sample"].unique().sort().shuffle(draw)
    taken = pl.col("sample").is_in(samples.head(max(3, int(share * len(samples)))).implode())
    return on_both_sides(survey.filter(taken), survey.filter(~taken), draw)


def by_counts(data: Path, name: str, share: float, draw: int, **_: object) -> Row:
    web = counted(data / f"surveys/counts/{name}.csv")
    part = np.random.default_rng([draw, len(web)]).binomial(web["count"], share)
    first, later = (
        web.with_columns(count=each).filter(pl.col("count") > 0) for each in (part, web["count"] - part)
    )
    return on_both_sides(first, later, draw)


def on_both_sides(first: pl.DataFrame, later: pl.DataFrame, draw: int) -> Row:
    result = linkcast.predict(first, kind="bipartite", folds=0, threads=1)
    if not (result.is_survey and result.completeness):
        return {"plans": []}
    if (unit := result.completeness.unit) == "counts":
        # Each observation is then a sample of its own.
        first, later = (
            each[np.repeat(np.arange(len(each)), each["count"])].with_columns(sample=pl.int_range(pl.len()))
            for each in (first, later)
        )
    plans = []
    sides: tuple[End, End] = ("source", "target")
    for side in sides:
        past, rest = (
            each.select(side, "sample", effort=1).unique(maintain_order=True) for each in (first, later)
        )
        rest = rest.sample(fraction=1, shuffle=True, seed=draw)
        plans += [followed(result, side, past, rest, later, more) for more in MORE[unit]]
    return {"plans": [plan for plan in plans if plan]}


def followed(
    result: Result,
    side: End,
    past: pl.DataFrame,
    rest: pl.DataFrame,
    later: pl.DataFrame,
    more: int,
    count: int | None = None,
) -> Row | None:
    """`past` and `rest` hold each node's effort by sample. Its samples are taken until they reach `more`."""
    effort = pl.col("effort")
    rest = rest.filter((effort.cum_sum() - effort < more).over(side), effort.sum().over(side) >= more)
    new = later.join(rest, [side, "sample"], "semi").join(result.links, ["source", "target"], "semi")
    gain = dict(new.unique(["source", "target"])[side].value_counts().rows())
    nodes = past.join(rest, side, "semi").group_by(side).agg(effort.sum())
    if len(nodes) < 4:
        return None
    count = count or max(1, round(CHOSEN * len(nodes)))
    items = result.plan(10_000, side=side, effort=more).items
    chosen = items.filter(pl.col("consumer").is_in(nodes[side].implode())).head(count)
    shown = np.array([gain.get(node, 0) for node in nodes[side]])
    return {
        "effort": more,
        "promised": float(chosen["expected_links"].sum()),
        "found": sum(gain.get(node, 0) for node in chosen["consumer"]),
        "least_sampled": found_by(-nodes["effort"].to_numpy(), shown, count),
        "random": found_by(np.zeros_like(shown), shown, count),
    }


def leads(rows: pl.DataFrame) -> pl.DataFrame:
    """Draws of one survey are alike, so among several surveys each counts once."""
    figures = pl.col("promised", "found", "least_sampled", "random").mean()
    lead, of_galls = pl.col("found") - pl.col("least_sampled"), pl.col("survey") == "galls"
    keys = ["survey", "share", "effort"]
    return (
        rows.explode("plans")
        .unnest("plans")
        .drop_nulls("found")
        .with_columns(effort=pl.when(of_galls).then("effort"), draw=pl.when(of_galls).then("draw"))
        .group_by(*keys, "name", "draw")
        .agg(figures)
        .group_by(keys)
        .agg(pl.len(), figures, lead=lead.mean(), its_error=lead.std() / pl.len().sqrt())
        .sort(keys, descending=[False, True, False])
    )


if __name__ == "__main__":
    show("New links from the chosen nodes", leads(run("survey_plans", cases)))
