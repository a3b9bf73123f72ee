"""Nodes with the same links and traits get the same scores, also where kernels are truncated."""

import numpy as np
import pytest

from linkcast.network.traits import NumericTrait
from tests.networks import network, predictor_values


@pytest.mark.parametrize("kinds_of_host", [60, 400])
@pytest.mark.parametrize("kind", ["bipartite", "directed", "undirected"])
def test_twins_have_equal_kernel_regressions(kind, kinds_of_host):
    rng, hosts, viruses = np.random.default_rng(0), 440, 90
    like = np.arange(hosts) % kinds_of_host
    carries = (rng.random((kinds_of_host, viruses)) < 0.05)[like]
    mass = np.append(rng.normal(size=kinds_of_host)[like], rng.normal(size=viruses))
    fields = {"first_target": hosts} if kind == "bipartite" else {}
    links = (np.argwhere(carries) + np.array([0, hosts])).tolist()
    net = network(hosts + viruses, links, kind, (NumericTrait("mass", mass),), **fields)
    pairs = [(host, hosts + virus) for host in range(hosts) for virus in range(viruses)]
    for values in predictor_values(net, pairs, "kernel_logistic", "trait_kernel_logistic").values():
        by_host = values.reshape(hosts, viruses)
        assert by_host.std(axis=0).mean() > 0.01
        np.testing.assert_allclose(by_host, by_host[like], rtol=1e-4)
