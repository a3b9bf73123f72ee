"""Pajek networks (.net) and projects (.paj), which NetworkX fails on as they are really written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from linkcast.network import Kind
from linkcast.reading.files.failures import damaged
from linkcast.reading.files.graph import Graph, can_name_nodes, node_list
from linkcast.reading.inputs import MOST_NODES, MOST_ROWS, require_within
from linkcast.reading.numbers import NUMBER
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.roles import SIDES
from linkcast.reading.table import Table, places_named
from linkcast_schemas.errors import InputError

LINK_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")


@dataclass
class Section:
    word: str
    argument: str
    lines: list[str] = field(default_factory=list)


def read_pajek(label: str, text: str, wanted: str | None) -> Graph:
    with damaged(label, "Pajek"):
        parts = _parts(text)
        networks = [part for part in parts if part[0].word == "network"]
        _, vertices, *sections = _chosen(label, networks, wanted)
        size, split, *_ = (*map(int, vertices.argument.split()), 0)
        require_within(label, size, MOST_NODES, "nodes")
        names = _names(vertices, size)
        sections = [section for section in sections if section.word in LINK_SECTIONS and section.lines]
        mutual = all(section.word.startswith("edges") for section in sections)
        source, target, weight = _links(label, sections, size, split, both_ways=not (mutual or split))
        # With several networks, nothing says which of them a vector describes.
        attributes = _attributes(parts, size) if len(networks) == 1 else {}
    kind: Kind = "bipartite" if split else "undirected" if mutual else "directed"
    if split and ((source < split) == (target < split)).any():
        raise InputError(f"{label}: it declares two sets of nodes, but has a link within one of them.")
    if split:
        source, target = np.minimum(source, target), np.maximum(source, target)
    links = Table.of(label, [names.gather(source), names.gather(target), weight], [*SIDES, "weight"])
    sources = [number < split for number in range(size)] if split else None
    return Graph(links, kind, node_list(label, names, attributes, sources))


def _parts(text: str) -> list[list[Section]]:
    """Each network, partition or vector, as the section that names it and those that follow."""
    parts = [[Section("network", "")]]
    for line in map(str.strip, text.split("\n")):
        if line.startswith("*"):
            word, argument, *_ = (*line[1:].split(None, 1), "")
            section = Section(word.lower(), argument)
            if section.word in ("vertices", *LINK_SECTIONS):
                parts[-1].append(section)
            else:
                parts.append([section])
        elif line and not line.startswith("%"):
            parts[-1][-1].lines.append(line)
    return [part for part in parts if len(part) > 1]


def _chosen(label: str, networks: list[list[Section]], wanted: str | None) -> list[Section]:
    titles = [network[0].argument for network in networks]
    if len(networks) == 1:
        return networks[0]
    if wanted and (places := places_named(wanted, titles)):
        return networks[places[0]]
    fix = f" ({listed(titles, 30)}). Choose one, as in sheet={titles[0]:.60}" if titles else "."
    raise InputError(f"{label}: it holds {len(networks)} networks{fix}")


def _names(vertices: Section, size: int) -> pl.Series:
    numbers = [str(number + 1) for number in range(size)]
    labels = numbers.copy()
    for line in vertices.lines:
        found = re.match(r'(\d+)\s*(?:"([^"]*)"|(\S*))', line)
        if not found or not 0 < int(found[1]) <= size:
            raise ValueError(f"{quoted(line)} is not one of its {size} vertices")
        labels[int(found[1]) - 1] = found[2] or found[3] or found[1]
    names = pl.Series(labels, dtype=pl.String)
    return names if can_name_nodes(names) else pl.Series(numbers, dtype=pl.String)


def _links(
    label: str, sections: list[Section], size: int, split: int, *, both_ways: bool
) -> tuple[np.ndarray, np.ndarray, pl.Series]:
    ends: list[int] = []
    weights: list[str] = []
    for section in sections:
        for source, target, weight in _listed(section, size, split):
            if not (0 < source <= size and 0 < target <= size):
                raise ValueError(f"the link {source} {target} is not among its {size} vertices")
            twice = both_ways and section.word.startswith("edges")
            ends += (source, target, target, source) if twice else (source, target)
            weights += [weight] * (1 + twice)
        require_within(label, len(weights), MOST_ROWS, "links")
    numbers = np.array(ends, np.int64) - 1
    return numbers[::2], numbers[1::2], pl.Series(weights, dtype=pl.String)


def _listed(section: Section, size: int, split: int) -> Iterator[tuple[int, int, str]]:
    if section.word == "matrix":
        cells, width = " ".join(section.lines).split(), size - split
        if len(cells) != (split or size) * width:
            raise ValueError(f"its matrix has {len(cells):,} cells, not {(split or size) * width:,}")
        yield from (
            (k // width + 1, k % width + split + 1, cell) for k, cell in enumerate(cells) if float(cell)
        )
        return
    is_number = re.compile(NUMBER).fullmatch
    for line in section.lines:
        source, *rest = line.split()
        if section.word.endswith("list"):
            yield from ((abs(int(source)), abs(int(target)), "1") for target in rest)
        else:
            yield int(source), int(rest[0]), rest[1] if rest[1:] and is_number(rest[1]) else "1"


def _attributes(parts: list[list[Section]], size: int) -> dict[str, pl.Series]:
    """A partition's numbers are labels, which the word `code` in a heading makes known."""
    attributes = {}
    for title, values, *_ in parts:
        if title.word in ("vector", "partition") and len(values.lines) == size:
            heading = (title.argument or title.word) + (" code" if title.word == "partition" else "")
            attributes[heading] = pl.Series(values.lines, dtype=pl.String)
    return attributes
