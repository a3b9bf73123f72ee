from dataclasses import asdict, replace

import numpy as np
import pytest

from linkcast.archive import pack
from linkcast.network import Layer
from linkcast.network.pairs import Pairs
from linkcast.network.storage import dump_network, load_network
from tests.networks import random_network


@pytest.mark.parametrize("requested", [None, Pairs.of(), Pairs.of([0], [7])])
def test_a_network_comes_back_whole(requested):
    net = random_network(12, 0.4, "bipartite", traits=True)
    names = ("=SUM(1)", "ünï\U0001f41f", "nul\0", *net.names[3:])
    layers = (Layer("spring", net.links[:3]), Layer("empty", Pairs.of()))
    net = replace(net, names=names, absences=Pairs.of([1], [9]), requested=requested, layers=layers)
    np.testing.assert_equal(asdict(load_network(dump_network(net))), asdict(net))


def test_a_newer_format_is_not_guessed_at():
    with pytest.raises(ValueError, match="newer linkcast"):
        load_network(pack(99, {}, {}))
