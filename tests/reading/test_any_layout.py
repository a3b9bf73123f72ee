"""A random network, in a random layout, separator, preamble and order of columns."""

import csv
import io
import random
from dataclasses import dataclass

import pytest

from linkcast.reading import File, Inputs, ReadingOptions, read
from linkcast_schemas.errors import InputError

GENERA = [
    "Apis",
    "Baetis",
    "Cottus",
    "Daphnia",
    "Esox",
    "Fucus",
    "Gadus",
    "Hydra",
    "Idotea",
    "Juncus",
    "Larus",
]
EPITHETS = ["alba", "major", "sp. 1", "rubra (juv.)", "nigra, dark", "vulgaris"]
HEADINGS = [("prey", "predator"), ("Host", "Parasite"), ("from", "to"), ("presa", "depredador"), None]
SEPARATORS = {",": ",", ";": ";", "tab": "\t", "|": "|", "space": " "}
PREAMBLES = [
    [],
    [],
    [["Survey of the lower meadow"]],
    [["Table S2"], []],
    [["Site: Meadow", "Round: 1"], ["Date: 9/5/2024", "Time: 11:00", "Wind: none"], []],
    [["# exported 2024-05-09"]],
]


@dataclass
class Written:
    content: bytes
    fields: dict
    links: set
    directed_by_file: bool
    """Its headings say which way links run, or its sources come first."""


def random_links(rng):
    names = [f"{genus} {epithet}" for genus in GENERA for epithet in EPITHETS]
    names = rng.sample(rng.choice([names, [name.lower() for name in GENERA] * 1]), rng.randint(7, 11))
    cut = rng.choice([None, rng.randint(3, len(names) - 3)])
    sources, targets = (names[:cut], names[cut:]) if cut else (names, names)
    pairs = [(u, v) for u in sources for v in targets if names.index(u) < names.index(v)]
    return sources, targets, rng.sample(pairs, rng.randint(len(pairs) // 3, 2 * len(pairs) // 3) + 1)


def edge_list(rng, sources, targets, links, headings):
    columns = {"source": [u for u, _ in links], "target": [v for _, v in links]}
    extras = {
        "count": lambda: rng.randint(1, 9),
        "site": lambda: rng.choice("NS"),
        "depth": lambda: rng.random(),
    }
    columns |= {name: [draw() for _ in links] for name, draw in extras.items() if rng.random() < 0.3}
    order = rng.sample(list(columns), len(columns))
    titles = dict(zip(("source", "target"), headings or ("", ""), strict=True))
    header = [titles.get(name, name) for name in order] if headings else None
    fields = {f"{end}_column": titles[end] or str(order.index(end) + 1) for end in ("source", "target")}
    rows = list(zip(*(columns[name] for name in order), strict=True))
    return header, rows, fields | {"layout": "edge_list"}, order.index("source") < order.index("target")


def matrix(rng, sources, targets, links, headings):
    side = rng.choice(["source", "target"])
    rows, columns = (sources, targets) if side == "source" else (targets, sources)
    columns, zero, most = rng.sample(columns, len(columns)), rng.choice([0, 0, ""]), rng.choice([1, 30])
    linked = set(links) if side == "source" else {(v, u) for u, v in links}
    place = rng.choice([0, 0, rng.randint(0, len(columns))])
    header = [*columns[:place], headings[side == "target"] if headings else "", *columns[place:]]
    body = []
    for name in rng.sample(rows, len(rows)):
        cells = [rng.randint(1, most) if (name, column) in linked else zero for column in columns]
        body.append([*cells[:place], name, *cells[place:]])
    return header, body, {"layout": "matrix", "rows": side, "name_columns": str(place + 1)}, side == "source"


def adjacency_list(rng, sources, targets, links, headings):
    side = rng.choice(["source", "target"])
    partners = {}
    for link in links:
        node, partner = link if side == "source" else link[::-1]
        partners.setdefault(node, []).append(partner)
    own, theirs = (headings if side == "source" else headings[::-1]) if headings else ("", "")
    header = (
        [own, *(f"{theirs}{k + 1}" for k in range(max(map(len, partners.values()))))] if headings else None
    )
    rows = [[node, *others] for node, others in partners.items()]
    return header, rows, {"layout": "adjacency_list", "rows": side, "name_columns": "1"}, side == "source"


def written(seed):
    rng = random.Random(seed)
    sources, targets, links = random_links(rng)
    headings, separator = rng.choice(HEADINGS), rng.choice(list(SEPARATORS))
    layout = rng.choice([edge_list, edge_list, matrix, adjacency_list])
    header, rows, fields, in_order = layout(rng, sources, targets, links, headings)
    preamble = rng.choice(PREAMBLES)
    lines = [*preamble, *[header] * bool(header), *rows]
    if separator != "space" and rng.random() < 0.5:
        # A spreadsheet saves every row at full width.
        lines = [[*line, *[""] * (max(map(len, lines)) - len(line))] for line in lines]
    text = io.StringIO()
    quoting = csv.QUOTE_NONNUMERIC if separator == "space" else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=SEPARATORS[separator], quoting=quoting).writerows(lines)
    fields |= {"separator": separator, "header_row": len(preamble) + 1 if header else 0}
    fields |= {"first_row": len(preamble) + 1 + bool(header)}
    return Written(text.getvalue().encode(), fields, set(links), in_order or headings in HEADINGS[:3])


def links_of(file, fields):
    result = read(Inputs(File("web.txt", file.content)), ReadingOptions.parse(fields))
    names, links = result.network.names, result.network.links
    return {(names[u], names[v]) for u, v in zip(links.source, links.target, strict=True)}, result.readback


def check(seed):
    file = written(seed)
    found, said = links_of(file, file.fields)
    assert found == file.links
    assert links_of(file, said.description)[0] == file.links
    try:
        found, said = links_of(file, {})
    except InputError as error:
        outcomes = [links_of(file, way.fields)[0] for way in error.suggestions]
    else:
        # Nothing in the file can show that its targets come first, so the read-back must say that it assumed.
        assert file.directed_by_file or said.direction == "assumed"
        outcomes = [found if file.directed_by_file else links_of(file, {"reverse": True})[0]]
    assert file.links in outcomes


@pytest.mark.parametrize("first", range(0, 160, 40))
def test_it_reads_the_same_or_is_refused_with_a_way_out(first):
    for seed in range(first, first + 40):
        check(seed)
