"""Values worked out on paper, or by the slow and obvious route."""

from math import exp, log, sqrt

import numpy as np
import pytest

from linkcast.predictors.trait_space import TraitSpace
from linkcast.traits import CategoricalTrait, NumericTrait, TaxonomyTrait
from tests.networks import network, predictor_values, random_network

# Alga 0 feeds grazers 1 and 2, which feed fish 3. Alga 4 feeds grazer 1. Grazer 2 feeds fish 5.
POND_LINKS = [(0, 1), (0, 2), (1, 3), (2, 3), (4, 1), (2, 5)]
MASS = NumericTrait("mass", np.array([1.0, 3, 5, 9, 2, 11]))
MOVES = CategoricalTrait(
    "moves", ("swims", "walks"), np.array([[1, 0], [1, 1], [0, 1], [1, 0], [1, 0], [0, 1]]) > 0
)
POND = network(6, POND_LINKS, traits=(MASS, MOVES))
SD = np.std([1, 3, 5, 9, 2, 11])


@pytest.mark.parametrize(
    ("column", "pair", "expected"),
    [
        ("common_neighbours", (0, 3), 2),
        ("common_neighbours", (3, 0), 0),
        ("common_neighbour_score", (3, 0), -2),
        ("common_neighbour_score", (1, 2), -2),
        ("degree_product", (0, 5), 2),
        ("jaccard", (0, 5), 1 / 2),
        ("leicht_holme_newman", (0, 3), 2 / 4),
        ("adamic_adar", (0, 3), 2 / log(3)),
        ("resource_allocation", (4, 3), 1 / 3),
        ("reverse_link", (1, 0), 1),
        ("reverse_link", (0, 1), 0),
        ("trophic_level.target", (0, 5), 3),
        ("low_rank_mean[full]", (4, 0), 1 / 2),
        # The one path 4 -> 1 <- 0 -> 2.
        ("three_steps", (4, 2), 1 / sqrt(1 * 2) / sqrt(2 * 2) / sqrt(2 * 1)),
        ("three_steps_by_link.source", (4, 2), 1 / sqrt(1 * 2) / sqrt(2 * 2)),
        # Only 0 shares a consumer with 4, and only 1 shares a resource with 2.
        ("similar_nodes[power 2].source", (4, 2), 1),
        ("similar_nodes[power 2].target", (4, 2), 1),
        # 0 is nearest to 4; the four others tie for the last two places, and one of them feeds 5.
        ("nearest_by_links[out].source", (4, 2), 1 / 3),
        ("nearest_by_links[out].source", (4, 5), 2 / 4 / 3),
        # 0, 3 and 4 only swim; 1 is next.
        ("nearest_by_traits[binary Manhattan].source", (4, 3), 1 / 3),
        ("trait[mass].target", (0, 3), 9),
        ("trait[moves=walks].source", (1, 0), 1),
        ("trait_ratio[mass]", (1, 3), 1 / 3),
        ("trait_difference[mass]", (3, 1), -6 / SD),
        ("euclidean[all]", (0, 2), sqrt(0.4**2 + 2)),
        ("manhattan[numeric]", (0, 2), 0.4),
        ("dot_product[all]", (1, 2), 0.2 * 0.4 + 1),
        ("cosine[all]", (1, 2), 1 - 1.08 / sqrt(2.04 * 1.16)),
        ("category_distance[Hamming]", (0, 1), 1 / 2),
        ("category_distance[Jaccard]", (0, 2), 1),
        # Fish 3 eats masses 3 and 5.
        ("niche[mass, least].target", (0, 3), -2 / SD),
        ("niche[mass, greatest].target", (0, 3), -4 / SD),
        ("niche[mass, mean].source", (0, 3), 5 / SD),
        # Swimmers are 0, 3, 4 and half of 1, with links 0-1, 4-1 and 1-3 at a half each.
        ("category_rate[moves]", (4, 3), 1.5 / 3.5**2),
    ],
)
def test_pond(column, pair, expected):
    assert predictor_values(POND, [pair])[column][0] == pytest.approx(expected, rel=1e-5)


def link_matrix(net):
    links = np.zeros((net.size, net.size))
    links[net.links.source, net.links.target] = 1
    return links


def cosines(rows):
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1)
    return unit @ unit.T


@pytest.mark.parametrize("pair", [(0, 1), (2, 5), (6, 3)])
def test_kernel_ridge_equals_a_regression_without_the_pair(pair):
    net = random_network(8, 0.35, seed=2)
    links = link_matrix(net)
    shared = 0.3 * cosines(np.hstack([links, links.T])) + 0.1
    kernel = np.kron(cosines(links) + shared, cosines(links.T) + shared)
    cell = pair[0] * 8 + pair[1]
    rest = np.delete(np.arange(64), cell)
    weights = np.linalg.solve(kernel[np.ix_(rest, rest)] + 10 * np.eye(63), links.ravel()[rest])
    found = predictor_values(net, [pair], "kernel_ridge")["kernel_ridge[penalty 10]"][0]
    assert found == pytest.approx(kernel[cell, rest] @ weights, abs=1e-5)


def test_self_representation_equals_a_regression_on_the_other_nodes():
    net = random_network(10, 0.3)
    links = link_matrix(net)
    others = np.delete(links, 4, axis=1)
    weights = np.linalg.solve(others.T @ others + 10 * np.eye(9), others.T @ links[:, 4])
    found = predictor_values(net, [(i, 4) for i in range(4)])["self_representation[penalty 10].target"]
    np.testing.assert_allclose(found, (others @ weights)[:4], atol=1e-5)


def test_low_rank_predictors_equal_the_svd():
    net = random_network(16, 0.3)
    left, values, right = np.linalg.svd(link_matrix(net))
    found = predictor_values(net, [(0, j) for j in range(1, 16)])
    five = left[:, :5] * values[:5] @ right[:5]
    for name, matrix in {
        "low_rank[approx]": five,
        "low_rank_dot[approx]": five @ five,
        "truncated_svd[rank 2]": left[:, :2] * values[:2] @ right[:2],
        "soft_svd[t=2]": left * (values - 2).clip(min=0) @ right,
    }.items():
        np.testing.assert_allclose(found[name], matrix[0, 1:], atol=1e-5, err_msg=name)


def test_trait_likeness():
    likeness = TraitSpace(POND).likeness(0.5, 0, 6)
    assert likeness[0, 1] == pytest.approx(exp(-((2 / (0.5 * SD)) ** 2) - 1), rel=1e-5)


def test_likeness_in_taxonomy_is_the_depth_of_the_shared_rank():
    taxa = np.array([[0, 0], [0, 0], [0, 1], [1, 2]])
    space = TraitSpace(network(4, [], traits=(TaxonomyTrait("taxonomy", ("order", "family"), taxa),)))
    np.testing.assert_allclose(space.likeness(1, 0, 4)[0], [1, 1, exp(-1), exp(-2)], rtol=1e-5)


def test_a_wide_table_leaves_nodes_alike():
    rng = np.random.default_rng(0)
    traits = tuple(NumericTrait(f"t{k}", rng.normal(size=30)) for k in range(60))
    likeness = TraitSpace(network(30, [], traits=traits)).likeness(1, 0, 30)
    assert np.median(likeness) == pytest.approx(exp(-4), rel=0.3)
