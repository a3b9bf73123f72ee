"""Layouts besides a list of pairs and a plain matrix, and the fields that describe them."""

import pytest

from linkcast.reading import File, Inputs, ReadingOptions, read_groups
from linkcast_schemas.errors import InputError

DIETS = [("louse", "dipper"), ("mayfly", "dipper"), ("mayfly", "trout"), ("midge", "trout")]
GUTS = """Site,Date,Predator,mayfly,midge,louse
A,2020-05-01,trout,2,0,0
A,2020-05-01,trout,1,4,0
B,2020-06-01,trout,0,0,0
B,2020-06-01,dipper,1,0,3
B,2020-06-01,dipper,0,0,1
"""


def test_each_gut_is_a_sample_and_an_empty_one_counts(reading, named):
    result = reading(GUTS)
    assert (named(result), result.readback.samples, result.readback.direction) == (DIETS, 5, "stated")
    effort = dict(zip(result.network.names, result.network.effort("target"), strict=True))
    assert effort == {"trout": 3, "dipper": 2, "mayfly": 0, "midge": 0, "louse": 0}
    assert result.network.amounts.tolist() == [4, 1, 3, 4]


def test_a_matrixs_label_columns_serve_as_an_edge_lists_do(reading, named):
    assert named(reading(GUTS, where="site=A")) == DIETS[2:]
    assert reading(GUTS, sample_column="Site").readback.samples == 2
    assert [layer.links for layer in reading(GUTS, period="month").readback.layers] == [2, 2]
    groups = dict(read_groups(Inputs(File("guts.csv", GUTS.encode())), ReadingOptions(), "Site"))
    assert {name: named(each) for name, each in groups.items()} == {"A": DIETS[2:], "B": DIETS[:2]}


def test_the_rows_of_two_files_are_different_samples(reading):
    head, *rows = GUTS.splitlines(keepends=True)
    files = [File("guts.csv", (head + "".join(part)).encode()) for part in (rows[:3], rows[1:])]
    assert reading(files).readback.samples == 7


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("predator,prey1,prey2\ntrout,mayfly,midge\ndipper,louse,mayfly\n", {}),
        ("Site,Prey 1,Prey 2,Consumer\nA,mayfly,midge,trout\nA,louse,,dipper\nB,mayfly,NA,dipper\n", {}),
        ("species,prey,prey\ntrout,mayfly,midge\ndipper,louse,mayfly\n", {}),
        ("mayfly dipper trout\nmidge trout\nlouse dipper\n", {"layout": "adjacency_list"}),
        ("Diets\ntrout;mayfly;midge\ndipper;mayfly;louse\n", {"layout": "adjacency_list", "rows": "target"}),
        ('predator,prey\ntrout,"mayfly, midge"\ndipper,louse; mayfly\n', {"layout": "adjacency_list"}),
        ("predator,prey\ntrout,mayfly,midge\ndipper,louse,mayfly\n", {"layout": "adjacency_list"}),
    ],
)
def test_a_node_and_then_its_partners(reading, named, text, fields):
    result = reading(text, **fields)
    assert (named(result), result.network.size) == (DIETS, 5)


def test_numbered_lists_are_not_taken_for_weights(reading, named):
    text = "1 2 3\n2 3\n3 4 1\n4 1\n5\n"
    with pytest.raises(InputError, match="differ in length"):
        reading(text)
    result = reading(text, layout="adjacency_list")
    assert (len(named(result)), result.network.size) == (6, 5)


@pytest.mark.parametrize(
    ("lineages", "ranks"),
    [
        (
            [
                "k__Animalia; c__Insecta; o__Diptera",
                "k__Animalia; c__Insecta; o__",
                "k__Animalia; c__Arachnida",
            ],
            ("kingdom", "class", "order"),
        ),
        (
            [
                "Animalia;Arthropoda;Insecta;Diptera",
                "Animalia;Arthropoda;Insecta",
                "Animalia;Arthropoda;Arachnida",
            ],
            ("kingdom", "phylum", "class", "order"),
        ),
    ],
)
@pytest.mark.parametrize("separator", ",\t")
def test_an_otu_table_gives_its_lineages_as_a_taxonomy(reading, lineages, ranks, separator):
    rows = [
        "#OTU ID,bat1,bat2,taxonomy",
        *map(",".join, zip(["u1,9,0", "u2,0,7", "u3,5,1"], lineages, strict=True)),
    ]
    network = reading("# Constructed from biom file\n" + "\n".join(rows).replace(",", separator)).network
    (taxonomy,) = network.traits
    assert (network.names, len(network.links), taxonomy.ranks) == (
        ("u1", "u2", "u3", "bat1", "bat2"),
        4,
        ranks,
    )
    assert taxonomy.taxa[:3, -2:].tolist() == [[1, 0], [1, -1], [0, -1]]


@pytest.mark.parametrize("fields", [{}, {"source_column": ["Prey_Order", "Prey_Genus", "Prey_Species"]}])
def test_prey_are_named_at_their_finest_known_rank(reading, fields):
    text = (
        "Predator,Prey_Order,Prey_Genus,Prey_Species\ntrout,Diptera,NA,\ntrout,Ephemeroptera,Baetis,\n"
        "trout,Ephemeroptera,Baetis,rhodani\ntrout,Isopoda,Asellus,Asellus aquaticus\ntrout,Diptera,,sp. 2\n"
    )
    names = ("Asellus aquaticus", "Baetis", "Baetis rhodani", "Diptera", "Diptera sp. 2", "trout")
    assert reading(text, **fields).network.names == names


def test_rows_above_between_and_below_can_be_named(reading, named, said):
    text = 'He said "go\nfish;food;n\nname;name;count\ntrout;mayfly;2\ndipper;louse;1\nchecked;twice;9\n'
    fields = {
        "header_row": 2,
        "first_row": 4,
        "last_row": 5,
        "source_column": "food",
        "target_column": "fish",
    }
    result = reading(text, **fields)
    assert named(result) == [("louse", "dipper"), ("mayfly", "trout")]
    assert "checked twice" in said(result, "footer_skipped")
    [shown] = result.readback.previews
    assert [(each.heading, each.role) for each in shown.columns] == [
        ("fish", "target"),
        ("food", "source"),
        ("n", "amount"),
    ]
    assert shown.rows == (("trout", "mayfly", "2"), ("dipper", "louse", "1"))


def test_the_traits_can_be_described_too(reading):
    traits = "Sizes, by net, 2020\nwho:mass:note\nmayfly:0.1:\ntrout:800:x\n"
    result = reading(
        "prey,predator\nmayfly,trout\n", traits=traits, traits_separator=":", traits_header_row=2
    )
    assert result.network.traits[0].values.tolist() == [0.1, 800]
    assert [each.role for each in result.readback.previews[1].columns] == ["node", "trait", "unused"]


def test_headings_that_name_both_ends_are_never_a_matrix(reading):
    rows = "".join(f"{k},{k + 1},Undirected,{k},,,1\n" for k in range(12))
    back = reading("Source,Target,Type,Id,Label,timeset,Weight\n" + rows).readback
    assert (back.kind, back.nodes, back.links) == ("undirected", 13, 12)


def test_among_directed_links_an_undirected_one_runs_both_ways(reading, named):
    assert named(reading("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")) == [
        ("a", "b"),
        ("b", "c"),
        ("c", "b"),
    ]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("from,to,features\nu,i,0.1,0.2,0.3\nu,j,0.1,0.2,0.3\n", 2),
        ("prey,predator,plot,\na,b,1,\na,c,2,male\n", 2),
    ],
)
def test_cells_beyond_the_last_heading_may_be_harmless(reading, text, links):
    assert reading(text).readback.links == links


@pytest.mark.parametrize(
    "text",
    [
        "prey,predator,plot\na,b,1\nsmall, young,c,2\n",
        "prey,predator,weight\na,b,1,5\na,c,0,5\na,d,2,5\n",
        "prey predator plot\n3 a b 1\n7 a c 1\n9 b c 2\n",
    ],
)
def test_cells_that_may_have_slipped_are_refused(reading, text):
    with pytest.raises(InputError, match="beyond the last heading"):
        reading(text)


@pytest.mark.parametrize("gap", ["NA", "0", "no name", "Empty", "-", "#REF!"])
def test_a_placeholder_is_no_node_and_its_partner_stays(reading, said, gap):
    text = f"plant,pollinator\nRosa,Apis\nSalix,{gap}\n"
    result = reading(text)
    assert (result.network.names, gap in said(result, "placeholder_dropped")) == (
        ("Rosa", "Salix", "Apis"),
        True,
    )
    assert gap in reading(text, keep=gap).network.names
    assert gap in reading(text, traits=f"node,size\nRosa,1\n{gap},2\n").network.names


def test_rounding_residue_is_zero_but_small_amounts_are_not(reading):
    assert reading(",a,b,c\nx,30,70,-1.4e-14\ny,90,10,1.4e-14\n").readback.links == 4
    assert reading("from,to,weight\na,b,1\na,c,1e-10\na,d,1e-20\n").readback.links == 3


def test_the_units_of_amounts_make_no_margin(reading):
    assert reading(",Leaves (g),Seeds (g)\nteal,3,0\neider,0,1\n").readback.nodes == 4
    with pytest.raises(InputError, match=r"margins .*Bill \(mm\)"):
        reading(",Bill (mm),Leaves,Seeds\nteal,35,3,0\neider,60,0,1\n")


def test_numbers_in_a_first_column_are_names_only_if_something_shows_it(reading):
    body = "12,3,0,0\n4,0,2,0\n9,15,0,1\n"
    with pytest.raises(InputError, match="may be amounts"):
        reading("Apis,Bombus,Osmia,Pieris\n" + body)
    assert reading("Apis,Bombus,Osmia,Pieris\n" + body, name_columns="none").readback.nodes == 7
    assert reading("plant,Bombus,Osmia,Pieris\n" + body).readback.nodes == 6


def test_two_sets_of_ids_are_not_taken_for_one(reading):
    rows = "0,0\n0,1\n1,1\n2,0\n"
    assert reading("plant_id,pollinator_id\n" + rows).readback.nodes == 5
    assert reading("node1,node2\n" + rows).readback.nodes == 3
    with pytest.raises(InputError, match="two sets"):
        reading("user,movie\n" + rows)


def test_where_on_the_names_of_rows_leaves_them_the_names(reading, named):
    assert named(reading(GUTS, where="Predator!=dipper")) == DIETS[2:]


VISITS = [("lily", "fly"), ("rose", "bee"), ("rose", "moth")]


@pytest.mark.parametrize(
    "text",
    [
        "Site,Meadow,,Observer,JS\nDate,2020-05-01,,Sky,sun\n\nTime,Plant,Visitor,n\n"
        "9:00,rose,bee,1\n9:10,rose,moth,2\n9:20,lily,fly,1\n",
        "Site,Meadow,Sky,sun\n\n,bee,fly,moth\nrose,1,0,2\nlily,0,1,0\n",
        "pollinator,bee,fly,moth\nplant,,,\nrose,1,0,2\nlily,0,1,0\n",
        "Visitor \u2192 / Plant \u2193,bee,fly,moth\nrose,1,0,2\nlily,0,1,0\n",
        "plant,bee,fly,moth\n,(n=3),(n=9),(n=2)\nrose,1,0,2\nlily,0,1,0\n",
        "plant,bee,fly,moth\nrose,Y,N,Y\nlily,N,Y,N\n",
        "plant,bee,fly,moth\nrose,P,,P\nlily,,P,\n",
        "plant,bee,fly,moth\nrose,tr,0,40\nlily,0,100,0\n",
        "plant,visitor,n\nrose,bee,1\nrose,moth,2\nrose,Total,3\nlily,fly,1\nlily,(blank),1\n",
    ],
)
def test_one_survey_however_it_is_laid_out(reading, named, text):
    result = reading(text)
    assert (named(result), result.network.size) == (VISITS, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Consumer,Fruit,Flowers,Insects\nfox,3,0,1\nvole,0,2,1\nowl,1,1,0\n", "amounts or answers"),
        ("Plant,Species,Herbivores\nSalix,Aphis,12\n", "amounts or answers"),
        ("Plant,Insect,Pollinator\nSalix,Apis,yes\n", "amounts or answers"),
        ("Prey,trout,pike\nBaetis,10 (2),5 (1)\nAsellus,0,50\nDaphnia,90,0\n", r"row 2: .*'10 \(2\)'"),
        (",trout,pike\nBaetis,inf,5\nAsellus,0,50\n", "row 2: .*'inf'"),
        ("Predator,TL,Depth,mayfly,midge,louse\neel,120,3,1,0,0\neel,90,2,0,1,0\n", "'TL', 'Depth'"),
        ("Species,Prey1,Prey2,Predator\ntrout,snail,mayfly,pike\n", "which two"),
        ("host,parasite,examined,infected\ntrout,a,20,0\ntrout,b,20,3\n", "'infected' holds zero"),
        ("predator,prey\ntrout,snail\n,mayfly\npike,trout\n,frog\ntrout,louse\n", "the one above"),
    ],
)
def test_what_would_be_misread_is_refused(reading, text, cause):
    with pytest.raises(InputError, match=cause):
        reading(text)


@pytest.mark.parametrize(
    ("header", "rows", "names"),
    [
        (
            "plant,bee_genus,bee_species",
            "x,Apis,mellifera x,Bombus,sp. x,Osmia,Rufa",
            ["Apis mellifera", "Bombus sp.", "Osmia Rufa"],
        ),
        (
            "predator,prey_family,prey_species",
            "x,Tipulidae,sp. x,Baetidae,sp.",
            ["Baetidae sp.", "Tipulidae sp."],
        ),
        (
            "predator,prey_family,prey_species",
            "x,Tipulidae,indet. x,Baetidae,indet.",
            ["Baetidae", "Tipulidae"],
        ),
        ("predator,prey_genus,prey_species", "x,Salmo,trout trout,Baetis,olive", ["olive", "trout"]),
        ("predator,prey_genus,prey_species", "x,Salmo,salmo_trutta x,Rana,", ["Rana", "salmo_trutta"]),
        ("predator,prey,prey class", "x,Baetis,small x,,large x,Rana,large", ["Baetis", "Rana"]),
    ],
)
def test_a_genus_is_joined_only_to_half_a_name(reading, header, rows, names):
    assert sorted({*reading("\n".join([header, *rows.split()])).network.names} - {"x"}) == names


def test_a_matrix_without_names_may_have_units_and_remarks(reading):
    for text in ("a1,b1,c1\n-,-,-\n2,0,0\n0,0,1\n", "a1,b1,c1,Remarks\n2,0,0,checked\n0,0,1,checked\n"):
        assert reading(text).network.names == ("row1", "row2", "a1", "b1", "c1")
