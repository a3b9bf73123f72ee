"""Our predictors against the output of the code of Van Kleunen et al. for one whole web."""

import numpy as np
import polars as pl
import pytest

from linkcast.predictors import select
from linkcast.reading import Inputs, ReadingOptions, read
from tests.networks import predictor_values

EXACT, ROUNDED = 1e-5, 3e-3
NODE_COLUMNS = {
    "LNTD": "triangles", "trophic-": "trophic_level", "PRD": "pagerank", "DSPBC": "betweenness",
    "LC": "load", "ANDI": "neighbour_degree[in]", "ANDO": "neighbour_degree[out]",
    "ECI": "eigenvector[in]", "ECO": "eigenvector[out]", "DCI": "degree[in]", "DCO": "degree[out]",
    "CCI": "closeness[in]", "CCO": "closeness[out]", "KCI": "katz[in]", "KCO": "katz[out]",
    "LCCD": "clustering", "log_mass_": "trait[log10_mass]", "mass_missing_": "trait[mass_missing]",
    "met_detritus_": "trait[metabolic_type=detritus]", "mov_swimming_": "trait[movement_type=swimming]",
}  # fmt: skip
EXACT_COLUMNS = {
    "PPRD": "personalised_pagerank", "DSP": "shortest_path", "LRA": "low_rank[full]",
    "dLRA": "low_rank_dot[full]", "mLRA": "low_rank_mean[full]", "LRA-approx": "low_rank[approx]",
    "dLRA-approx": "low_rank_dot[approx]", "mLRA-approx": "low_rank_mean[approx]",
    "ECN": "common_neighbours", "ECN-score": "common_neighbour_score", "ERA": "resource_allocation",
    "EPA": "degree_product", "log_mass_ratio": "trait_ratio[log10_mass]", "cosine_num": "cosine[numeric]",
    "hamming": "category_distance[Hamming]", "jaccard_attr": "category_distance[Jaccard]",
    **{f"{theirs}i": f"{ours}.source" for theirs, ours in NODE_COLUMNS.items()},
    **{f"{theirs}j": f"{ours}.target" for theirs, ours in NODE_COLUMNS.items()},
}  # fmt: skip
ROUNDED_COLUMNS = {
    "ELHN": "leicht_holme_newman", "EJC": "jaccard", "EAA": "adamic_adar", "euclidean": "euclidean[all]",
    "manhattan": "manhattan[all]", "cosine": "cosine[all]", "dot_product": "dot_product[all]",
    "euclidean_num": "euclidean[numeric]", "manhattan_num": "manhattan[numeric]",
    "dot_product_num": "dot_product[numeric]",
}  # fmt: skip
DISTANCES = {
    "D1": "nearest_by_traits[Euclidean]", "D2": "nearest_by_traits[Manhattan]",
    "D3": "nearest_by_traits[binary Manhattan]", "D4": "nearest_by_traits[binary Jaccard]",
    "D5": "nearest_by_links[in]", "D6": "nearest_by_links[out]",
}  # fmt: skip


@pytest.fixture(scope="module")
def tables(real_data):
    folder = real_data / "gateway"
    theirs = pl.read_csv(folder / "098_reference_predictors.csv.gz", infer_schema_length=None)
    net = read(Inputs(folder / "098/edges.csv", folder / "098/traits.csv"), ReadingOptions()).network
    pairs = [(net.names.index(i), net.names.index(j)) for i, j in theirs["resource", "consumer"].rows()]
    return predictor_values(net, pairs, *(p.name for p in select("paper", net))), theirs


def test_we_have_as_many_predictors(tables):
    ours, theirs = tables
    assert len(ours) == theirs.width - 2


@pytest.mark.parametrize(("columns", "tolerance"), [(EXACT_COLUMNS, EXACT), (ROUNDED_COLUMNS, ROUNDED)])
def test_values_agree(tables, columns, tolerance):
    ours, theirs = tables
    differing = [
        name
        for name, our_name in columns.items()
        if not np.allclose(ours[our_name], theirs[name], atol=tolerance)
    ]
    assert differing == []


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(("way", "end"), [("in", "target"), ("out", "source")])
def test_nearest_neighbours_agree_apart_from_ties(tables, distance, way, end):
    ours, theirs = tables[0][f"{DISTANCES[distance]}.{end}"], tables[1][f"KNN-{way}-{distance}"]
    if distance == "D3":
        # Nearly every distance is tied, and here they break ties at random and may count a fourth.
        assert np.corrcoef(ours, theirs)[0, 1] > 0.7
    else:
        assert np.isclose(ours, theirs).mean() >= (1 if distance in ("D1", "D2") else 0.94)
