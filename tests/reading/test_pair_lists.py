import pytest

from linkcast_schemas.errors import InputError

WEB = "consumer,resource\nsnail,alga\ntrout,snail\notter,trout\n"
FLOWERS = "pollinator,plant\nbee,rose\nfly,lily\n"


@pytest.mark.parametrize(("field", "which"), [("absences", "absences"), ("pairs", "requested")])
@pytest.mark.parametrize(
    ("edges", "table", "pair"),
    [
        (WEB, "predator,prey\nOtter,alga\n", ("alga", "otter")),
        (WEB, "source,target\nalga,otter\n", ("alga", "otter")),
        ("prey,predator\na,b\nb,c\n", "c,a\n", ("c", "a")),
        ("node1,node2\nx,y\ny,z\n", "node2,node1\nz,x\n", ("x", "z")),
        (FLOWERS, "bee,lily\n", ("lily", "bee")),
    ],
)
def test_orientation(reading, named, field, which, edges, table, pair):
    assert named(reading(edges, **{field: table}), which) == [pair]


def test_settled_pairs_are_not_ranked(reading, named, said):
    pairs = "source,target\notter,alga\nalga,otter\nsnail,alga\nalga,alga\ntrout,alga\n"
    result = reading(WEB, "undirected", pairs=pairs, absences=[("alga", "trout")])
    assert named(result, "requested") == [("alga", "otter")]
    assert "1 known link, 1 absence, 1 self-pair, 1 repeat" in said(result, "pairs_dropped")


@pytest.mark.parametrize("absences", ["prey,predator\n", []])
def test_there_may_be_no_absences(reading, absences):
    assert reading(WEB, absences=absences).network.candidate_count == 9


@pytest.mark.parametrize(
    ("edges", "tables", "cause"),
    [
        (WEB, {"absences": "prey,predator\nalga,snail\n"}, "row 2: the pair 'alga', 'snail' is also a link"),
        (WEB, {"pairs": "prey,predator\nalga,oter\n"}, "Is 'oter' meant to be 'otter'"),
        (WEB, {"pairs": "prey,predator\nalga,snail\n"}, "only 1 known link"),
        (WEB, {"pairs": "otter,alga\n"}, "run the same way"),
        ("x,y\ny,z\n", {"pairs": "predator,prey\nx,z\n"}, "run the same way"),
        (FLOWERS, {"pairs": "source,target\nbee,lily\n"}, "'bee' is given as a source"),
    ],
)
def test_refusals(reading, edges, tables, cause):
    with pytest.raises(InputError, match=cause):
        reading(edges, **tables)


@pytest.mark.parametrize(
    ("predict", "ranked"), [(None, ["ab", "ac", "bc"]), ("last", ["ab", "ac"]), ("pooled", ["ac"])]
)
def test_a_link_of_an_earlier_layer_can_be_asked_for(reading, named, predict, ranked):
    result = reading(
        "source,target,layer\na,b,1\nb,c,2\n", pairs=[*map(list, ["ab", "ac", "bc"])], predict=predict
    )
    assert named(result, "requested") == list(map(tuple, ranked))
