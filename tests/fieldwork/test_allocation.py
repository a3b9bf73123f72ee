"""Dividing an effort, on random surveys with made-up chances."""

from dataclasses import replace
from itertools import combinations, product
from math import log

import numpy as np
import polars as pl
import pytest

from tests.fieldwork.seasons import Job

KINDS = ["bipartite", "directed", "undirected"]


def survey(kind, rng, size):
    """Past efforts span three orders, so the best nodes for a small effort are not those for a large one."""
    names = [f"n{k:03}" for k in range(size)]
    others = [f"p{k}" for k in range(8)] if kind == "bipartite" else names
    rows = [(others[(k + step) % len(others)], name) for k, name in enumerate(names) for step in (1, 2)]
    edges = pl.DataFrame(rows, ["source", "target"], orient="row")
    past = dict(zip(names, (10 ** rng.uniform(0, 3, size)).round(1).tolist(), strict=True))
    job = Job(
        edges.with_columns(count=1 + np.arange(len(rows)) % 3),
        effort=pl.DataFrame({"target": names, "effort": past.values()}),
        kind=kind,
    )
    links = job.ranked.links
    worth = links["target"].replace_strict(past).to_numpy() ** 0.5 / 35
    score = worth * rng.random(len(links)) ** 2
    job.ranked = replace(job.ranked, links=links.with_columns(score=score, find_chance=score / 2))
    return job, past


def finds(job, past, efforts):
    """Pair by pair, with the formula of the docs."""
    total = 0
    for source, target, chance in job.ranked.links["source", "target", "find_chance"].rows():
        ends = (source, target) if job.network.kind == "undirected" else (target,)
        times = sum(efforts.get(end, 0) for end in ends) / sum(past[end] for end in ends)
        total += 1 - (1 - chance) ** log(1 + times / 2, 1.5)
    return total


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_a_total_never_promises_less_than_an_even_split_and_promises_what_its_shares_find(kind, seed):
    rng = np.random.default_rng(seed)
    job, past = survey(kind, rng, int(rng.integers(7, 25)))
    for each in (1, 0.37, 7, 333, 20_000):
        budget = int(rng.integers(1, 12))
        plan = job.plan(budget=budget, total_effort=budget * each)
        efforts = dict(plan.items["consumer", "effort"].rows())
        assert plan.expected_links >= job.plan(budget=budget, effort=each).expected_links - 1e-9
        assert plan.expected_links == pytest.approx(finds(job, past, efforts))
        assert (len(efforts) <= budget, sum(efforts.values())) == (True, pytest.approx(budget * each))
        assert each % 1 or all(effort == int(effort) > 0 for effort in efforts.values())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "total"), list(product(range(3), [40, 20_000])))
def test_two_nodes_are_chosen_nearly_as_well_as_by_trying_all(kind, seed, total):
    job, past = survey(kind, np.random.default_rng(seed), 8)
    best = max(
        finds(job, past, {one: total * k / 20, other: total * (20 - k) / 20})
        for (one, other), k in product(combinations(past, 2), range(21))
    )
    assert job.plan(budget=2, total_effort=total).expected_links > 0.98 * best


def test_a_total_can_be_spread_over_hundreds_of_nodes():
    job, _ = survey("bipartite", np.random.default_rng(0), 700)
    divided, even = job.plan(budget=700, total_effort=7e6), job.plan(budget=700, effort=1e4)
    assert len(divided.items) > 600
    assert divided.expected_links > 1.01 * even.expected_links
