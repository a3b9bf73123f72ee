from itertools import combinations

import numpy as np
import polars as pl
import pytest

from linkcast import Options
from linkcast.fieldwork.plan import plan_sampling
from linkcast.reading import Inputs, read
from linkcast_schemas.fieldwork import PlanRequest
from tests.fieldwork.seasons import Job, MadeUp

ROWS = [("a", "fox", 0.5), ("a", "owl", 0.4), ("b", "owl", 0.3), ("fox", "owl", 0.1), ("a", "b", 0.05)]


def ranking(rows=ROWS):
    return pl.DataFrame(rows, ["source", "target", "score"], orient="row").with_row_index("rank", 1)


def plan(budget, unit, table=None, kind="directed", candidates=None, basal=(), options=None, **asked):
    """The network's own links are between other nodes, but for those that make some `basal`."""
    table = ranking() if table is None else table
    links = [*((f"x{k}", f"x{(k + 1) % 10}") for k in range(10)), *((name, "x0") for name in basal)]
    nodes = pl.concat([table["source"], table["target"]]).unique().to_frame("node")
    edges = pl.DataFrame(links, ["prey", "predator"], orient="row")
    if "seen_before" in table.columns:
        edges = edges.with_columns(layer=pl.int_range(pl.len()) % 2)
    reading = read(Inputs(edges, pl.concat([nodes, edges.select(node="prey")]).unique()), Options(kind=kind))
    job = MadeUp(
        network=reading.readback,
        observed=reading.network,
        options=options or Options(),
        links=table,
        candidates=candidates or len(table),
    )
    return plan_sampling(job, PlanRequest(budget=budget, unit=unit, **asked))


def expectations(plan):
    return [(name, round(value, 9)) for name, value in plan.items["consumer", "expected_links"].rows()]


def codes(plan):
    return [warning.code for warning in plan.warnings]


def test_pairs_are_the_top_of_the_ranking():
    pairs = plan(2, "pair")
    assert pairs.items.equals(ranking().head(2))
    assert (pairs.expected_links, codes(pairs)) == (pytest.approx(0.9), [])


def test_a_consumer_is_worth_the_sum_of_its_pairs_not_its_best():
    consumers = plan(2, "consumer")
    assert expectations(consumers) == [("owl", 0.8), ("fox", 0.5)]
    assert consumers.expected_links == pytest.approx(1.3)
    assert consumers.table()["likely"].to_list() == ["a (0.4); b (0.3); fox (0.1)", "a (0.5)"]


def test_the_source_side_can_be_sampled_instead():
    assert expectations(plan(2, "consumer", side="source")) == [("a", 0.95), ("b", 0.3)]


def test_an_undirected_pair_is_promised_once():
    # After a (0.95), the owl has only its pairs with b and the fox left.
    assert expectations(plan(2, "consumer", kind="undirected")) == [("a", 0.95), ("owl", 0.4)]
    everything = plan(9, "consumer", kind="undirected")
    assert (everything.expected_links, codes(everything)) == (pytest.approx(1.35), ["budget_unspent"])


def test_undirected_picks_match_a_plain_greedy_search():
    pairs = list(combinations("abcdefghij", 2))
    rows = [
        (*pair, score)
        for pair, score in zip(pairs, np.sort(np.random.default_rng(0).random(45))[::-1], strict=True)
    ]
    np.random.default_rng(1).shuffle(pairs)
    rows = left = [(*pair, row[2]) for pair, row in zip(pairs, rows, strict=True)]
    picks = []
    for _ in range(5):
        gain, node = max((sum(row[2] for row in left if node in row), node) for node in "abcdefghij")
        picks.append((node, round(gain, 9)))
        left = [row for row in left if node not in row]
    assert expectations(plan(5, "consumer", ranking(rows), "undirected")) == picks


@pytest.mark.parametrize("unit", ["pair", "consumer"])
def test_votes_promise_nothing(unit):
    votes = plan(2, unit, options=Options(method="paper"))
    assert (votes.expected_links, codes(votes), len(votes.items)) == (None, ["not_calibrated"], 2)
    assert unit == "pair" or votes.items["expected_links"].to_list() == [None, None]


@pytest.mark.parametrize(("top", "cause"), [(5, "top=5"), (100, "list of pairs")])
def test_a_cut_ranking_says_so(top, cause):
    [warning] = plan(2, "consumer", candidates=50, options=Options(top=top)).warnings
    assert all(part in warning.message for part in ("5 of 50", cause, "too low"))


@pytest.mark.parametrize("kind", ["directed", "undirected"])
def test_a_forecast_can_leave_out_what_was_seen_before(kind):
    table = ranking().with_columns(seen_before=pl.col("score") > 0.35)
    assert plan(1, "pair", table, kind, new_only=True).items["rank"].to_list() == [3]
    nothing = plan(1, "consumer", table.with_columns(seen_before=True), kind, new_only=True)
    assert (nothing.expected_links, len(nothing.table())) == (0, 0)


def test_a_basal_species_is_no_consumer_unless_a_link_is_expected_of_it():
    everyone = plan(3, "consumer", basal=["a", "b"])
    assert expectations(everyone) == [("owl", 0.8), ("fox", 0.5)]
    assert codes(everyone) == ["basal_left_out", "budget_unspent"]
    assert codes(plan(2, "consumer", basal=["b"])) == []
    assert expectations(plan(2, "consumer", basal=["b"], side="source")) == [("a", 0.95), ("b", 0.3)]
    unsampled = ranking([("a", "b", 0.9), ("owl", "b", 0.3), ("a", "owl", 0.2)])
    assert expectations(plan(1, "consumer", unsampled, basal=["b"])) == [("b", 1.2)]


@pytest.mark.parametrize(("heads", "first"), [(("prey", "predator"), False), (("source", "target"), True)])
def test_only_a_food_web_has_basal_species(heads, first):
    chain = pl.DataFrame([(f"n{k}", f"n{k + 1}") for k in range(10)], heads, orient="row")
    assert ("n0" in Job(chain).plan(unit="consumer").items["consumer"]) == first
