from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from tests.networks import allowed_pairs, network, random_network


def listed(pairs):
    return list(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True))


@given(st.integers(3, 12), st.floats(0, 1), st.sampled_from(["directed", "undirected", "bipartite"]))
def test_candidates_are_the_pairs_that_are_neither_links_nor_absences(size, density, kind):
    known = random_network(size, density, kind)
    net = replace(known.with_links(known.links[::2]), absences=known.links[1::2])
    expected = [pair for pair in allowed_pairs(net) if pair not in listed(known.links)]
    candidates = Candidates(net)
    assert listed(Pairs.join(Pairs.of(), *candidates.blocks(5))) == expected
    assert listed(candidates[np.arange(len(expected))]) == listed(candidates[:]) == expected
    assert listed(candidates[2:7]) == expected[2:7]
    assert len(candidates) == net.candidate_count == len(expected)
    sample = listed(candidates.sample(4, np.random.default_rng(0)))
    assert len(set(sample) & set(expected)) == min(4, len(expected))


def test_the_last_of_ten_billion_pairs_is_found_without_listing_them():
    candidates = Candidates(network(100_000, [(0, 1), (99_999, 99_998)]))
    assert listed(candidates[np.array([0, len(candidates) - 1])]) == [(0, 2), (99_999, 99_997)]


@given(st.integers(3, 12), st.sampled_from(["directed", "undirected", "bipartite"]), st.integers(0, 99))
def test_candidates_can_be_held_to_some_nodes(size, kind, seed):
    net, kept = random_network(size, 0.3, kind), np.random.default_rng(seed).random(size) < 0.7
    expected = [pair for pair in allowed_pairs(net) if kept[[*pair]].all() and pair not in listed(net.links)]
    assert listed(Pairs.join(Pairs.of(), *Candidates(net, nodes=kept).blocks(5))) == expected
