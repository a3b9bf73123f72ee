import numpy as np
import pytest

from linkcast.errors import InputError

NODES = "abcdefgh"
EDGES = "prey,predator\n" + "".join(f"a,{node}\n" for node in NODES[1:])
FLOWERS = "plant,pollinator\nrose,bee\nlily,fly\n"
NAN = np.nan


@pytest.fixture
def column(reading):
    def read_column(heading, cells):
        rows = "".join(f'{node},"{cell}"\n' for node, cell in zip(NODES, cells, strict=False))
        return reading(EDGES, traits=f"node,{heading}\n{rows}")

    return read_column


@pytest.mark.parametrize(
    ("heading", "cells", "values", "log_scale"),
    [
        ("mass", ["1", "NA", "-999", "", "2e3"], [1, NAN, NAN, NAN, 2000], True),
        ("mass", ["1,5", "2,250"], [1.5, 2.25], False),
        ("mass", ["0", "5000"], [0, 5000], False),
        ("log10_mass", ["0.01", "5"], [0.01, 5], False),
        ("flies", ["0", "1"], [0, 1], False),
        ("TL", ["35", "120"], [35, 120], False),
    ],
)
def test_numeric(column, heading, cells, values, log_scale):
    result = column(heading, cells)
    (trait,) = result.network.traits
    np.testing.assert_array_equal(trait.values, values + [NAN] * (8 - len(values)))
    assert trait.log_scale == log_scale
    assert result.readback.traits[0].missing == 8 - np.isfinite(values).sum()


def test_multi_valued(column):
    result = column("moves", ["walk/swim", "Swim", "n/a", "swim; none"])
    (trait,) = result.network.traits
    assert trait.categories == ("none", "swim", "walk")
    assert trait.members[:4].tolist() == [[0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 1, 0]]
    assert (result.readback.traits[0].type, result.readback.traits[0].missing) == ("multi-valued", 5)


def test_numbered_codes_are_categories(column):
    assert column("habitat_code", [3, 10, 3]).network.traits[0].categories == ("10", "3")


def test_taxonomy(reading):
    traits = "node,genus,species,Family\na,Sturnus,vulgaris,S\nb,Octopus,vulgaris,O\nc,NA,,O\n"
    (trait,) = reading(EDGES, traits=traits).network.traits
    assert trait.ranks == ("family", "genus", "species")
    assert trait.taxa[:4].tolist() == [[1, 1, 1], [0, 0, 0], [0, -1, -1], [-1, -1, -1]]


@pytest.mark.parametrize(
    ("heading", "cells", "reason"),
    [
        ("TrophicLevel", [1, 2], "computed from the links"),
        ("in_degree", [1, 2], "computed from the links"),
        ("TL", [1, 2.4], "computed from the links"),
        ("taxon_id", [17, 4], "identifier"),
        ("common", list("stuvwxyz"), "its own value"),
        ("Notes", ["x", "x"], "free text"),
        ("depth", ["NA", ""], "empty"),
        ("mass", ["1", "2", "<0.1"], "'<0.1'"),
        ("mass", ["1,250", "900"], "thousands or decimals"),
    ],
)
def test_columns_left_out(column, said, heading, cells, reason):
    result = column(heading, cells)
    assert result.network.traits == ()
    assert reason in said(result, "trait_left_out")


def test_the_key_is_found_by_its_values(reading):
    (trait,) = reading("prey,predator\nx,y\n", traits="mass,who\n2,Y\n1,x\n").network.traits
    assert trait.values.tolist() == [1, 2]


def test_row_numbers_are_not_taken_for_numbered_nodes(reading):
    (trait,) = reading(
        "prey,predator\n1,2\n2,3\n", traits=",id,mass\n1,3,30\n2,1,10\n3,2,20\n"
    ).network.traits
    assert trait.values.tolist() == [10, 20, 30]


@pytest.mark.parametrize("traits", ["species\nx\ny\nlone one\n", "lone one\nx\ny\n", ["x", "lone one", "y"]])
def test_a_list_of_nodes(reading, traits):
    network = reading("prey,predator\nx,y\n", traits=traits).network
    assert (network.names, network.traits) == (("lone one", "x", "y"), ())


def test_a_misspelt_row_is_pointed_out(reading, said):
    result = reading("prey,predator\nalga,Daphnia\n", traits="node,mass\nalga,1\nDaphnea,2\n")
    assert "Is 'Daphnea' meant to be 'Daphnia'?" in said(result, "nodes_without_links")
    assert "'Daphnia'" in said(result, "nodes_without_traits")


def test_rows_that_differ_in_case_declare_two_nodes(reading, named):
    assert named(reading("prey,predator\nx,X\n", traits="node,mass\nx,1\nX,2\n")) == [("x", "X")]


def test_a_bipartite_node_without_a_side_is_left_out(reading, said):
    result = reading(FLOWERS, traits="node,size\nrose,1\nbee,2\nmoth,3\n")
    assert result.network.names == ("lily", "rose", "bee", "fly")
    assert "'moth'" in said(result, "nodes_left_out")


@pytest.mark.parametrize(("one", "other"), [("source", "target"), ("plant", "animal"), ("1", "0")])
def test_the_side_column(reading, one, other):
    traits = f"node,side,size\nrose,{one},1\nbee,{other},2\nmoth,{other},3\naster,{one},4\n"
    network = reading(FLOWERS, traits=traits).network
    assert (network.names, network.first_target) == (("aster", "lily", "rose", "bee", "fly", "moth"), 3)
    (trait,) = network.traits
    np.testing.assert_array_equal(trait.values, [4, NAN, 1, 2, NAN, 3])


def test_one_name_on_both_sides_has_a_row_for_each(reading):
    traits = "node,side,size\nx,target,2\nx,source,1\n"
    assert reading("source,target\nx,x\n", "bipartite", traits=traits).network.traits[0].values.tolist() == [
        1,
        2,
    ]


@pytest.mark.parametrize(
    ("traits", "cause"),
    [
        ("", "empty"),
        ("node,size\nroses,1\nlilly,2\n", "match 0 of the 4 nodes.*Is 'lilly' meant to be 'lily'"),
        ("rose,1\nlily,2\n", "not a header"),
        ("node,size\nrose,1\nrose,2\n", "'rose' is also in row 3, with another 'size'"),
        ("node,size,size\nrose,1,2\n", "two traits called 'size'"),
        ("x,y\nrose,lily\nlily,rose\n", "either 'x' or 'y'"),
        ("node,side\nrose,left\nbee,left\n", "opposite sides"),
        ("node,side\nrose,left\nmoth,up\n", "which side 'up'"),
    ],
)
def test_refusals(reading, traits, cause):
    with pytest.raises(InputError, match=cause):
        reading(FLOWERS, traits=traits)
