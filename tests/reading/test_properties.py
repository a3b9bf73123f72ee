import json
import random
from dataclasses import asdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkcast.reading import Inputs, ReadingOptions, read
from linkcast_app.processes.reader import links_as_csv
from linkcast_schemas.errors import InputError
from tests.reading.formats import ANY_NAMES, NUMBERED

NAMES = ["Na+", "Gadus sp.", "a, b", "é", "d'Urville", "x;y", "<i>&", "pike", "eel", "a|b"]
AWKWARD = st.sampled_from(
    [*NAMES, "1", "01", 'the "big" one', "#4", "# 5", "% a, b", "=1+1", "@a", "-5", "---", "```"]
)
FORMATS = ANY_NAMES | NUMBERED
EDGES = "predator,prey,count\nsnail,alga,2\nTrout,snail,1\ntrout,alga,0\notter,trout,4\n"
TRAITS = "node,mass,moves,family,genus\n"
TRAITS += "alga,0.1,Float,A,a\nsnail,2,walk/float,B,b\ntrout,NA,swim,B,c\nelk,9,,C,d\n"


def random_graph(form, seed):
    graph = nx.gnm_random_graph(len(NAMES), 12 + seed % 30, seed, directed=True)
    return nx.relabel_nodes(graph, lambda k: NAMES[k] if form in ANY_NAMES else str(k + 1))


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_a_written_network_reads_back(reading, named, form, seed):
    graph = random_graph(form, seed)
    result = reading(FORMATS[form](graph))
    assert (result.network.kind, set(named(result))) == ("directed", set(graph.edges))


@given(st.lists(st.tuples(AWKWARD, AWKWARD).filter(lambda pair: pair[0] != pair[1]), min_size=1))
def test_the_links_as_inspected_read_back(reading, named, links):
    assert named(reading(links_as_csv(reading(links, "directed").network), "directed")) == sorted(set(links))


@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_the_order_of_rows_and_columns_changes_nothing(reading, rng):
    def shuffled(text):
        header, *rows = (line.split(",") for line in text.splitlines())
        order = rng.sample(range(len(header)), len(header))
        return "\n".join(",".join(row[k] for k in order) for row in [header, *rng.sample(rows, len(rows))])

    expected = reading(EDGES, traits=TRAITS).network
    np.testing.assert_equal(
        asdict(reading(shuffled(EDGES), traits=shuffled(TRAITS)).network), asdict(expected)
    )


PIECES = [
    b"",
    b",",
    b"\n",
    b'"',
    b"\t",
    b"# ",
    b"\xff",
    b"0",
    b"side",
    b"NA",
    b"/",
    b" ",
    b"-1",
    b"*",
    b"99",
    b";",
]
DATED = "prey,predator,date,prey mass\na,b,13/01/2020 10:00,1\nb,c,1/3/2020,2\nc,d,2/3/2020,NA\n"
SOUND = {
    **{form: ({}, "edges", write(random_graph(form, 0))) for form, write in FORMATS.items()},
    "traits": ({"edges": EDGES}, "traits", TRAITS.encode()),
    "pairs": ({"edges": EDGES}, "pairs", b"prey,predator\nalga,otter\notter,alga\n"),
    "dates": ({"period": "month"}, "edges", DATED.encode()),
    "labels": ({}, "edges", b"from,to,layer\na,b,May 2020\nb,c,June 2020\nc,d,June 2020\n"),
}


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        content[start : start + rng.choice([0, 1, 1, 5, 60])] = rng.choice(PIECES)
    return bytes(content)


@pytest.mark.parametrize("case", SOUND)
def test_damaged_files_give_a_sound_network_or_an_input_error(reading, case):
    rng, (others, field, content) = random.Random(0), SOUND[case]
    for attempt in range(20):
        try:
            network = reading(**others, **{field: mutated(content, rng) if attempt else content}).network
        except InputError:
            assert attempt, "the undamaged file must be read"
            continue
        assert (np.diff(network.links.keys) > 0).all()
        assert set(network.links.source) <= set(network.sources)
        assert set(network.links.target) <= set(network.targets)


def test_real_files(real_data, named):
    for case in json.loads((real_data / "wild" / "cases.json").read_text()):
        files = {field: real_data / "wild" / name for field, name in case["files"]}
        result = read(Inputs(**files), ReadingOptions(**case.get("fields", {})))
        found = asdict(result.readback) | {"layers": len(result.network.layers)}
        assert {key: found[key] for key in case["network"]} == case["network"], case["name"]
        assert "link" not in case or tuple(case["link"]) in named(result), case["name"]
