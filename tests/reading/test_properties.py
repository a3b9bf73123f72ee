import csv
import io
import random
from dataclasses import asdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkcast.errors import InputError
from linkcast.reading import Inputs, ReadingOptions, read

NAMES = st.sampled_from(
    ["NA", "1", "01", "Gadus sp.", "a, b", 'the "big" one', "é", "d'Urville", "x;y", "#4"]
)
EDGES = "predator,prey,count\nsnail,alga,2\nTrout,snail,1\ntrout,alga,0\notter,trout,4\n"
TRAITS = "node,mass,moves,family,genus\n"
TRAITS += "alga,0.1,Float,A,a\nsnail,2,walk/float,B,b\ntrout,NA,swim,B,c\nelk,9,,C,d\n"


@given(st.lists(st.tuples(NAMES, NAMES).filter(lambda p: p[0] != p[1]), min_size=1), st.sampled_from(",\t"))
def test_written_links_read_back(reading, named, links, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [("consumer", "resource"), *(link[::-1] for link in links)]
    )
    assert named(reading(text.getvalue())) == sorted(set(links))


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


def test_damaged_files_give_a_sound_network_or_an_input_error(reading):
    rng, networks = random.Random(0), 0
    pieces = [b"", b",", b"\n", b'"', b"\t", b"# ", b"\xff", b"0", b"side", b"NA", b"/", b" "]
    for _ in range(200):
        files = {"edges": EDGES, "traits": TRAITS, "pairs": "prey,predator\nalga,otter\n"}
        field = rng.choice(list(files))
        content = bytearray(files[field].encode())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.choice([0, 1, 5, 60])] = rng.choice(pieces)
        try:
            network = reading(**{**files, field: bytes(content)}).network
        except InputError:
            continue
        networks += 1
        assert (np.diff(network.links.keys) > 0).all()
        assert set(network.links.source) <= set(network.sources)
        assert set(network.links.target) <= set(network.targets)
    assert networks > 20


def test_a_real_web(real_data):
    folder = real_data / "wild" / "ythan-traits"
    back = read(Inputs(folder / "YthanLinks.csv", folder / "YthanNodes.csv"), ReadingOptions()).readback
    assert (back.nodes, back.links, back.self_loops) == (92, 414, 3)
    assert {("M", "numeric"), ("taxonomy", "taxonomy")} <= {(trait.name, trait.type) for trait in back.traits}
