import networkx as nx
import numpy as np
import pytest

from linkcast.predictors import community
from tests.networks import allowed_pairs, as_graph, as_large, predictor_values, random_network

TIGHT = {"tol": 1e-12, "max_iter": 10_000}
DIRECTED = {
    "degree[in]": nx.in_degree_centrality,
    "degree[out]": nx.out_degree_centrality,
    "neighbour_degree[in]": lambda g: nx.average_neighbor_degree(g, "in", "out"),
    "neighbour_degree[out]": lambda g: nx.average_neighbor_degree(g, "out", "out"),
    "eigenvector[in]": lambda g: nx.eigenvector_centrality(g, **TIGHT),
    "eigenvector[out]": lambda g: nx.eigenvector_centrality(g.reverse(), **TIGHT),
    "katz[in]": lambda g: nx.katz_centrality(g, **TIGHT),
    "katz[out]": lambda g: nx.katz_centrality(g.reverse(), **TIGHT),
    "closeness[in]": nx.closeness_centrality,
    "closeness[out]": lambda g: nx.closeness_centrality(g.reverse()),
    "trophic_level": nx.trophic_levels,
}
UNDIRECTED = {
    "degree": nx.degree_centrality,
    "neighbour_degree": nx.average_neighbor_degree,
    "eigenvector": lambda g: nx.eigenvector_centrality(g, **TIGHT),
    "katz": lambda g: nx.katz_centrality(g, **TIGHT),
    "closeness": nx.closeness_centrality,
}
ANY_KIND = {
    "pagerank": lambda g: nx.pagerank(g, **TIGHT),
    "betweenness": nx.betweenness_centrality,
    "load": nx.load_centrality,
}
NODE_ORACLES = {
    "directed": DIRECTED | ANY_KIND | {"clustering": nx.clustering},
    "undirected": UNDIRECTED | ANY_KIND | {"clustering": nx.clustering, "triangles": nx.triangles},
    "bipartite": UNDIRECTED | ANY_KIND,
}
DENSITY = {"directed": 0.1, "undirected": 0.15, "bipartite": 0.25}


@pytest.mark.parametrize("kind", NODE_ORACLES)
def test_node_predictors(kind):
    net = random_network(30, DENSITY[kind], kind, seed=3)
    pairs = allowed_pairs(net)
    ours = predictor_values(net, pairs)
    for name, oracle in NODE_ORACLES[kind].items():
        by_node = oracle(as_graph(net))
        expected = np.array([[by_node[node] for node in pair] for pair in pairs])
        ends = ("source", "target")
        if kind == "undirected":
            ends, expected = ("lower", "higher"), np.sort(expected)
        found = np.column_stack([ours[f"{name}.{end}"] for end in ends])
        np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-5, err_msg=name)


def test_undirected_pair_predictors():
    net = random_network(30, 0.15, "undirected")
    graph, pairs = as_graph(net), allowed_pairs(net)
    ours = predictor_values(net, pairs)
    for name, oracle in {
        "jaccard": nx.jaccard_coefficient,
        "adamic_adar": nx.adamic_adar_index,
        "resource_allocation": nx.resource_allocation_index,
        "degree_product": nx.preferential_attachment,
    }.items():
        np.testing.assert_allclose(ours[name], [value for *_, value in oracle(graph, pairs)], rtol=1e-5)
    assert ours["common_neighbours"].tolist() == [len(nx.common_neighbors(graph, *pair)) for pair in pairs]


@pytest.mark.parametrize("kind", NODE_ORACLES)
def test_path_predictors(kind):
    net = random_network(24, 0.08, kind)
    graph, pairs = as_graph(net), allowed_pairs(net)
    ours = predictor_values(net, pairs, "shortest_path", "personalised_pagerank")
    steps = dict(nx.all_pairs_shortest_path_length(graph))
    assert ours["shortest_path"].tolist() == [steps[i].get(j, 10_000) for i, j in pairs]
    walk = {node: nx.pagerank(graph, personalization={node: 1}, **TIGHT) for node in graph}
    expected = [walk[i][j] if kind == "directed" else (walk[i][j] + walk[j][i]) / 2 for i, j in pairs]
    np.testing.assert_allclose(ours["personalised_pagerank"], expected, atol=1e-6)


def test_whole_network_predictors():
    net = random_network(30, 0.2, "undirected")
    graph, ours = as_graph(net), predictor_values(net, [(0, 1)])
    for name, oracle in {
        "mean_clustering": nx.average_clustering,
        "transitivity": nx.transitivity,
        "assortativity": nx.degree_assortativity_coefficient,
        "diameter": nx.diameter,
        "layer_size[degree spread]": lambda g: np.std([degree for _, degree in g.degree]),
    }.items():
        assert ours[name][0] == pytest.approx(oracle(graph), rel=1e-5), name


@pytest.mark.parametrize("busy", [100, 7])
def test_a_close_knit_group(busy, monkeypatch):
    net = as_large(random_network(25, 0.3, "undirected"))
    graph, pairs = as_graph(net), allowed_pairs(net)

    def knit(node, common):
        within = len(common & set(graph[node])) * (graph.degree[node] <= busy)
        return (1 + within) / (graph.degree[node] - within)

    groups = (set(nx.common_neighbors(graph, *pair)) for pair in pairs)
    expected = [max((knit(node, common) for node in common), default=0) for common in groups]
    monkeypatch.setattr(community, "BUSY", busy)
    assert predictor_values(net, pairs, "local_community")["local_community"] == pytest.approx(expected)
