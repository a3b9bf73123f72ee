"""The library as a scientist calls it."""

from dataclasses import replace
from math import ceil

import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkcast
from linkcast.network.candidates import Candidates
from linkcast.network.traits import NumericTrait
from linkcast.predictors import shortlist
from tests.networks import as_large, grouped_network, lake, network, random_network, run, without

LINKS, SPECIES = lake()


def pairs_of(links):
    return links["source", "target"].rows()


@pytest.fixture(scope="module")
def result():
    return linkcast.predict(LINKS, SPECIES)


def test_every_unlinked_pair_is_ranked_once(result):
    names = SPECIES["species"]
    assert sorted(pairs_of(result.links)) == sorted(
        {(i, j) for i in names for j in names if i != j} - {*LINKS.rows()}
    )
    assert result.links["rank"].to_list() == list(range(1, result.candidates + 1))
    assert result.links["score"].is_sorted(descending=True)
    assert result.links["score"].is_between(0, 1).all()


def test_the_report_covers_three_models_and_three_baselines(result):
    models, baselines = result.evaluation.models, result.evaluation.baselines
    assert (list(models), list(baselines)) == (
        ["full", "structure", "traits"],
        ["degree_product", "nodes_alone", "best_single_predictor"],
    )
    full = models["full"]
    assert sum(fold.hidden_links for fold in full.folds) == len(LINKS)
    for fold in full.folds:
        assert fold.pr_auc_chance == fold.hidden_links / (result.candidates + fold.hidden_links)
    assert full.pr_auc == pytest.approx(np.mean([fold.pr_auc for fold in full.folds]))
    assert full.pr_auc > 3 * baselines["degree_product"].pr_auc


def test_row_order_threads_and_the_report_leave_the_ranking_alone(result):
    again = linkcast.predict(LINKS.reverse(), SPECIES.reverse(), folds=0, threads=1)
    assert_frame_equal(again.links, result.links, check_exact=True)
    assert again.evaluation.models == {}


def test_the_full_model_is_the_same_without_the_ablation(result):
    alone = linkcast.predict(LINKS, SPECIES, ablation=False, threads=3)
    assert alone.evaluation.models == {"full": result.evaluation.models["full"]}
    assert alone.importances.items == result.importances.items


def test_paths_dataframes_and_graphs_give_one_ranking(tmp_path):
    LINKS.write_csv(tmp_path / "links.csv")
    expected = linkcast.predict(LINKS, folds=0).links
    for edges in (tmp_path / "links.csv", nx.DiGraph(LINKS.rows())):
        assert_frame_equal(linkcast.predict(edges, folds=0).links, expected, check_exact=True)


def test_missing_fraction_scales_scores_and_top_cuts_the_list(result):
    scaled = linkcast.predict(LINKS, SPECIES, folds=0, missing_fraction=0.5, top=1000).links
    assert pairs_of(scaled) == pairs_of(result.links[:1000])
    assert scaled["score"][-1] == pytest.approx(4 * result.links["score"][999], rel=1e-2)


def test_requested_pairs_keep_their_scores(result):
    asked = result.links[5::100]
    ranked = linkcast.predict(LINKS, SPECIES, pairs=asked["source", "target"], folds=0).links
    assert_frame_equal(ranked.drop("rank"), asked.drop("rank"), check_exact=True)


def test_absences_are_left_out_of_ranking_and_metrics():
    net = random_network(24, 0.4)
    absences = Candidates(net).sample(200, np.random.default_rng(0))
    result = run(replace(net, absences=absences), folds=2, ablation=False)
    absent = {(net.names[i], net.names[j]) for i, j in zip(absences.source, absences.target, strict=True)}
    assert not absent & set(pairs_of(result.links))
    fold = result.evaluation.models["full"].folds[0]
    assert fold.candidates - fold.hidden_links == len(result.links) == 24 * 23 - len(net.links) - 200


@pytest.mark.parametrize("kind", ["directed", "undirected", "bipartite"])
@pytest.mark.parametrize(("method", "large"), [("stack", False), ("stack", True), ("paper", False)])
def test_hidden_links_are_found(kind, method, large):
    net = as_large(grouped_network(40, kind)) if large else grouped_network(40, kind)
    hidden = net.links[::6]
    top = run(without(net, hidden), method=method, folds=0).links[: 3 * len(hidden)]
    wanted = {(net.names[i], net.names[j]) for i, j in zip(hidden.source, hidden.target, strict=True)}
    assert len(wanted & set(pairs_of(top))) > 0.7 * len(hidden)


@pytest.mark.parametrize("kind", ["directed", "undirected", "bipartite"])
def test_a_random_network_is_reported_at_chance(kind):
    evaluation = run(random_network(80, 0.2, kind)).evaluation
    assert 0.43 < evaluation.models["full"].roc_auc < 0.55
    assert "near_chance" in [warning.code for warning in evaluation.warnings]


def test_a_sparse_random_network_is_reported_at_chance_though_hiding_links_isolates_nodes():
    net = random_network(300, 0.005, "undirected")
    net = net.restricted_to(np.bincount(np.append(net.links.source, net.links.target), minlength=300) > 0)
    evaluation = run(net).evaluation
    assert 0.4 < evaluation.models["full"].roc_auc < 0.57
    tested = sum(fold.hidden_links for fold in evaluation.models["full"].folds)
    assert tested + evaluation.newcomer_links == len(net.links) > 1.5 * tested


def test_links_off_a_large_networks_shortlist_count_as_missed(monkeypatch):
    for budget in ("NEARBY_PAIRS", "ALIKE_PAIRS", "HUB_PAIRS"):
        monkeypatch.setattr(shortlist, budget, 200)
    net = as_large(random_network(80, 0.2, "undirected"))
    result = run(net, folds=2)
    fold = result.evaluation.models["full"].folds[0]
    assert len(result.links) < result.candidates / 4
    assert (fold.hidden_links, fold.candidates) == (ceil(len(net.links) / 2), 3160 - len(net.links) // 2)
    assert 0.45 < fold.roc_auc < 0.55
    assert "shortlist" in result.evaluation.protocol


def test_isolated_couples_are_ranked_but_cannot_be_tested():
    result = run(as_large(network(60, [(k, k + 1) for k in range(0, 60, 2)], "undirected")), folds=2)
    assert len(result.links) > 0
    assert [warning.code for warning in result.evaluation.warnings] == ["no_test"]


@pytest.mark.parametrize("method", ["stack", "paper"])
def test_importances_find_the_trait_that_makes_the_links(method):
    rng = np.random.default_rng(0)
    net, depth = random_network(90, 0.3), rng.random(90)
    near = np.abs(depth[net.links.source] - depth[net.links.target]) < 0.08
    net = replace(
        net.with_links(net.links[near]),
        node_traits=(NumericTrait("depth", depth), NumericTrait("noise", rng.random(90))),
    )
    importances = run(net, method=method, folds=2, ablation=False).importances
    assert sum(item.importance for item in importances.items) == pytest.approx(1)
    assert sum(family.importance for family in importances.families) == pytest.approx(1)
    items = pl.DataFrame(importances.items)
    depth, noise = (items.filter(pl.col("predictor").str.contains(name)) for name in ("depth", "noise"))
    assert depth["importance"].sum() > 3 * noise["importance"].sum()
    assert noise["permutation"].max() < items["permutation"].max() / 3


@pytest.mark.parametrize("method", ["stack", "paper"])
def test_the_smallest_network_runs_and_says_how_rough_its_report_is(method):
    links = [(f"n{k}", f"n{(k + step) % 6}") for k in range(5) for step in (1, 2)]
    warnings = linkcast.predict(links, method=method).evaluation.warnings
    assert "Only 10 links could be tested" in warnings[0].message


def test_progress_rises_to_the_end():
    seen = []
    linkcast.predict(LINKS, SPECIES, folds=2, progress=lambda fraction, stage: seen.append(fraction))
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
    assert max(np.diff([0, *seen])) < 0.2


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (LINKS[:9], {"kind": "directed"}, "9 links; learning from it takes at least 10"),
        (nx.complete_graph(8), {}, "Only 0 pairs"),
        (LINKS[:12], {"folds": 2, "kind": "directed"}, "only 6 of the 12 links"),
        (LINKS[:12], {"folds": 13, "kind": "directed"}, "more than the 12 links"),
        (LINKS, {"folds": 1}, "one fold would hide every link"),
        (LINKS, {"fold": 3}, "Did you mean 'folds'"),
        (LINKS, {"missing_fraction": float("nan")}, "missing_fraction=nan"),
    ],
)
def test_refusals_name_the_cause(edges, options, message):
    with pytest.raises(linkcast.InputError, match=message):
        linkcast.predict(edges, **options)
