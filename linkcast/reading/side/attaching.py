"""Opening the side information, and saying how much of a network it covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import PurePath

import numpy as np

from linkcast.network import Network
from linkcast.network.side import Labelled, Likeness, Similarity
from linkcast.reading.derived.screening import is_vouched_for, require_inputs_named, without_computed
from linkcast.reading.files.sources import open_table, open_text
from linkcast.reading.inputs import MOST_SIDE_INPUTS, File, Inputs, Source, each_of, require_within
from linkcast.reading.phrases import counted, listed, near_matches
from linkcast.reading.side.matrices import Doubt, read_similarity
from linkcast.reading.side.pair_traits import read_pair_traits, require_blind_to_links
from linkcast.reading.side.trees import read_tree
from linkcast.reading.table import Table
from linkcast_schemas.errors import InputError, Suggestion
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice, SideSummary

LEAST_SHARE = 0.1
FEWEST = 3
POOLED = r"(?i)\b(indet|spp|unid|unidentified|undetermined|unknown)\b"
WORDS = {"likeness": "likeness", "distance": "distances", "tree": "a tree", "pairs": "values of pairs"}


@dataclass(frozen=True, eq=False)
class SideInputs:
    similarities: tuple[Likeness, ...] = ()
    pair_traits: Table | None = None


def open_side(inputs: Inputs, options: ReadingOptions, notices: list[Notice]) -> SideInputs:
    matrices, trees, found = each_of(inputs.similarity), each_of(inputs.tree), list[Likeness]()
    require_within("similarity and tree", len(matrices) + len(trees), MOST_SIDE_INPUTS, "files")
    holds = options.similarity_as * (len(matrices) if len(options.similarity_as) == 1 else 1)
    if options.similarity_as and (not matrices or len(holds) != len(matrices)):
        raise InputError(
            f"similarity_as needs one value, or one for each of the {len(matrices)} similarity files."
        )
    if options.unlisted_pairs != "unknown" and inputs.pair_traits is None:
        raise InputError("unlisted_pairs has no effect, since no pair_traits were sent. Leave it out.")
    doubts: list[Doubt] = []
    kinds: list[str | None] = []
    for number, source in enumerate(matrices):
        table, name = open_table(source, "similarity", options, notices), _name(source, "similarity", found)
        try:
            found.append(read_similarity(table, name, holds[number] if holds else None, notices))
            kinds.append(found[-1].kind)
        except Doubt as doubt:
            doubts.append(doubt)
            kinds.append(None)
    if doubts:
        labels = {"likeness": "Higher values mean more alike", "distance": "Higher values mean further apart"}
        raise InputError(
            str(doubts[0]),
            [
                Suggestion(label, {"similarity_as": [each or kind for each in kinds]})
                for kind, label in labels.items()
            ],
        )
    for source in trees:
        label, text = open_text(source, "tree", options)
        found.append(read_tree(label, _name(source, "tree", found), text, notices))
    pairs = (
        None
        if inputs.pair_traits is None
        else open_table(inputs.pair_traits, "pair_traits", options, notices)
    )
    return SideInputs(tuple(found), pairs)


def _name(source: Source, field: str, others: Sequence[Labelled]) -> str:
    name = (
        source.name if isinstance(source, File) else source if isinstance(source, str | PathLike) else field
    )
    name = PurePath(name).name[-100:] or field
    return f"{name} ({len(others) + 1})" if name in (each.name for each in others) else name


def with_side(
    network: Network,
    side: SideInputs,
    options: ReadingOptions,
    notices: list[Notice],
    seasons: Sequence[Network] = (),
) -> Network:
    """An input replaces any of the same name that the network has from an earlier job.

    Traits and inputs that were computed from its records, or from those of one of `seasons`, are left out.
    """
    pair_traits = (
        [] if side.pair_traits is None else read_pair_traits(side.pair_traits, network, options, notices)
    )
    require_within("pair_traits", len(pair_traits), MOST_SIDE_INPUTS, "columns of values")
    for given in (*side.similarities, *pair_traits[:1]):
        _note_coverage(given, network, notices)
    if clash := {each.name for each in (*side.similarities, *pair_traits)} & {
        trait.name for trait in network.traits
    }:
        raise InputError(f"{listed(sorted(clash))} is also the name of a trait. Rename one of the two.")
    network = replace(
        network,
        similarities=tuple(
            {each.name: each for each in (*network.similarities, *side.similarities)}.values()
        ),
        pair_traits=tuple({each.name: each for each in (*network.pair_traits, *pair_traits)}.values()),
        unranked=options.unranked or network.unranked,
    )
    network = without_computed(network, options.independent, notices, seasons)
    for trait in pair_traits:
        if trait in network.pair_traits and not is_vouched_for(trait.name, options.independent):
            require_blind_to_links(trait, network, notices)
    if network.side_inputs and network.is_large:
        message = (
            f"The network is too large for kernels, so {listed(each.name for each in network.side_inputs)} "
            "will not be used."
        )
        notices.append(Notice("side_information_unused", message))
    _note_pooled_names(network, notices)
    return network


def require_named(names: Network, options: ReadingOptions) -> None:
    """Each of `independent` and `unranked` must name something."""
    require_inputs_named(options.independent, [names])
    if unmatched := [pattern for pattern in options.unranked if not names.matching(pattern).any()]:
        hint = near_matches(unmatched, names.names)
        raise InputError(
            f"unranked names {listed(unmatched)}, which no node matches.{hint} A * stands for any text."
        )


def _note_pooled_names(network: Network, notices: list[Notice]) -> None:
    found = {
        name: word[1]
        for name, ranked in zip(network.names, network.ranked, strict=True)
        if ranked and (word := re.search(POOLED, name.replace("_", " ")))
    }
    if found:
        fields = " and ".join(
            f"unranked=*{word}*" for word in sorted({word.lower() for word in found.values()})
        )
        message = (
            f"A name such as {listed(found, 3)} may pool several species, and so crowd the top of the "
            f"ranking. To learn from such nodes without ranking them, add {fields}"
        )
        notices.append(Notice("pooled_names", message))


def _note_coverage(given: Labelled, network: Network, notices: list[Notice]) -> None:
    """An input may be of one side alone, and the other's nodes are then not lacking."""
    places, names = given.places(network.names), np.array(network.names, object)
    sides = [np.array(side) for side in dict.fromkeys((network.sources, network.targets))]
    own = [
        side
        for side in sides
        if (places[side] >= 0).sum()
        >= min(len(side), max(FEWEST, LEAST_SHARE * min(len(side), len(given.labels))))
    ]
    name = "pair_traits" if given.kind == "pairs" else given.name
    spare = given.besides(network.names)
    if len(sides) > 1 and isinstance(given, Likeness):
        shared = set.intersection(*(set(names[side][places[side] >= 0]) for side in sides))
        if ids := sorted(each for each in shared if re.fullmatch(r"\D?\d+", each)):
            raise InputError(
                f"{name}: both sides have nodes numbered {listed(ids, 3)}, so it could be of either. "
                "Name the two sides apart, such as host1 and parasite1."
            )
    if len(own) < (len(sides) if given.kind == "pairs" else 1):
        raise InputError(
            f"{name}: its names match {(places >= 0).sum():,} of the {counted(network.size, 'node')}. It has "
            f"{listed(spare or given.labels, 3)}, where the edges have "
            f"{listed(names[places < 0], 3)}.{near_matches(names[places < 0].tolist(), spare)}"
        )
    if lacking := [str(name) for side in own for name in names[side][places[side] < 0]]:
        message = f"{name} lacks {counted(len(lacking), 'node')}, ranked without it: {listed(lacking)}."
        notices.append(Notice("side_information_lacks", message + near_matches(lacking, spare)))
    if spare and isinstance(given, Similarity):
        message = (
            f"{name} has {counted(len(spare), 'name')} that the network lacks: {listed(spare, 3)}. To rank "
            "them as nodes without links, send their names as traits."
        )
        notices.append(Notice("side_information_spare", message))


def side_summaries(network: Network) -> tuple[SideSummary, ...]:
    return tuple(
        SideSummary(each.name, each.kind, int((each.places(network.names) >= 0).sum()))
        for each in network.side_inputs
    )


def side_sentences(network: Network) -> list[str]:
    sentences = [
        f"Read {each.name} as {WORDS[each.read_as]}, covering {counted(each.nodes, 'node')}."
        for each in side_summaries(network)
    ]
    unranked = [name for name, ranked in zip(network.names, network.ranked, strict=True) if not ranked]
    return sentences + [f"Not ranked: {listed(unranked, 3)}."] * bool(unranked)
