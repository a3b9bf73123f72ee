import networkx as nx
import numpy as np
import polars as pl
import pytest

from linkcast import Options
from linkcast.reading import Inputs, read
from linkcast.study.properties import properties_of
from linkcast.study.report import on_one_scale

PUBLISHED = {
    "log_nodes": "log_num_nodes",
    "mean_degree": "avg_degree",
    "connectance": "connectance",
    "clustering": "clustering_coefficient",
    "reciprocity": "reciprocated_edge",
    "assortativity:metabolic_type": "assort_met",
    "assortativity:movement_type": "assort_mov",
    "mean:mass_missing": "miss_mass_frac",
    **{
        f"degree_assortativity_{a}_{b}": f"deg_assort_{a[0]}{b[0]}"
        for a in ("in", "out")
        for b in ("in", "out")
    },
    **{f"{each}:log10_mass": f"{each}_log_mass" for each in ("min", "max", "mean", "median")},
}


def properties(edges, traits=None, **options):
    return properties_of(read(Inputs(edges, traits), Options(**options)).network)


def test_a_web_small_enough_to_check_on_paper():
    # A triangle with a tail, and one link returned.
    [found] = on_one_scale([properties([("a", "b"), ("b", "a"), ("b", "c"), ("a", "c"), ("c", "d")])])
    expected = {"mean_degree": 5 / 4, "connectance": 5 / 12, "clustering": 3 / 5, "reciprocity": 2 / 5}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("directed", [True, False])
def test_against_networkx(directed):
    graph, rng = nx.gnp_random_graph(40, 0.15, seed=1, directed=directed), np.random.default_rng(0)
    for node in graph:
        graph.nodes[node].update(
            size=int(rng.integers(1, 9)), colour=str(rng.choice(["red", "blue", "grey"]))
        )
    [found] = on_one_scale([properties(graph)])
    degrees = "degree_assortativity_out_in" if directed else "degree_assortativity"
    assert [
        found[name] for name in ("clustering", degrees, "assortativity:size", "assortativity:colour")
    ] == pytest.approx(
        [
            nx.transitivity(graph.to_undirected()),
            nx.degree_assortativity_coefficient(graph),
            nx.numeric_assortativity_coefficient(graph, "size"),
            nx.attribute_assortativity_coefficient(graph, "colour"),
        ]
    )


def test_what_is_undefined_is_none():
    found = properties([("a", "x"), ("b", "y")]).general
    assert (found["clustering"], found["degree_assortativity"], found["modularity"]) == (None, None, 0.5)


def test_a_trait_has_one_scale_in_the_whole_study():
    def web(*masses):
        return properties([("a", "b")], [{"node": n, "mass": m} for n, m in zip("ab", masses, strict=True)])

    narrow, wide = web(1, 10), web(1, 10_000)
    assert on_one_scale([narrow])[0]["mean:mass"] == 5.5
    assert [each["mean:log10(mass)"] for each in on_one_scale([narrow, wide])] == [0.5, 2]


def test_against_the_authors_table(real_data):
    table = pl.read_csv(real_data / "gateway/properties.csv", schema_overrides={"web": pl.String})
    for row in table.gather_every(20).to_dicts():
        folder = real_data / "gateway" / row["web"]
        [found] = on_one_scale([properties(folder / "edges.csv", folder / "traits.csv")])
        # The authors write 0 for what is undefined.
        ours = {theirs: found[name] or 0 for name, theirs in PUBLISHED.items()}
        if "/" in "".join(pl.read_csv(folder / "traits.csv")["movement_type"]):
            # Of a species' several movement types, they keep only one.
            del ours["assort_mov"]
        assert ours == pytest.approx({name: row[name] for name in ours}, abs=0.0006), row["web"]
        # The greedy search breaks ties by the order of the nodes.
        assert found["modularity"] == pytest.approx(row["modularity"], abs=0.05), row["web"]
