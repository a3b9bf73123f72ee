"""Saying back what was read."""

from collections import Counter

import numpy as np
import polars as pl

from linkcast.network import Network
from linkcast.network.traits import NumericTrait, TaxonomyTrait, Trait
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import counted, listed
from linkcast.reading.survey import survey_sentences
from linkcast.reading.time.layers import Layering
from linkcast_schemas.readback import LayerSummary, Notice, ReadBack, TraitSummary

GAP_MARKERS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "empty", "unknown", "?", "-"})
MOST_OF_A_CODE = 12


def describe(
    network: Network,
    links: NamedPairs,
    layering: Layering | None,
    notices: list[Notice],
    set_aside: bool = True,
) -> ReadBack:
    """`set_aside` tells of the rows that gave no link, where `links` are all the network's rows."""
    seen = network.records[network.records.amount > 0]
    self_loops = len(seen.pairs[~seen.is_link].distinct())
    repeats = len(links.rows.filter(links.observed)) - pl.DataFrame([seen.layer, seen.pairs.keys]).n_unique()
    # A symmetric matrix has to say everything twice.
    duplicates = 0 if links.from_matrix and network.kind == "undirected" else repeats
    stated = links.has_roles or network.kind == "undirected"
    sentences = [_counts(network, links)]
    if not links.absent:
        sentences.append(f"For example, {_example(network, links)}.")
    if network.kind == "directed" and links.feeding:
        sentences += _base_and_top(network)
    if layering:
        sentences.append(layering.sentence)
    sentences += survey_sentences(network, links.amount_heading * set_aside)
    used = network.survey.amounts != "none" or network.survey.unit
    counts = ((self_loops, "self-loop"), (0 if used else duplicates, "repeated row"))
    if unused := [counted(count, noun) for count, noun in counts if count and set_aside]:
        sentences.append(f"Set aside {' and '.join(unused)}.")
    warnings = [] if stated else [_direction_assumed(network, links)]
    if markers := [name for name in network.names if name.lower() in GAP_MARKERS]:
        message = f"Took {listed(markers)} as the name of a node. If it marks a gap, add ignore={markers[0]}"
        warnings.append(Notice("gap_as_name", message))
    if network.kind == "directed" and network.links.mutual_share() == 1:
        message = (
            "Every link is listed in both directions. If links have no direction, set kind to undirected."
        )
        warnings.append(Notice("all_links_mutual", message))
    return ReadBack(
        kind=network.kind,
        nodes=network.size,
        links=len(network.links),
        self_loops=self_loops,
        duplicates=duplicates,
        direction="stated" if stated else "assumed",
        layers=tuple(LayerSummary(layer.label, len(layer.links)) for layer in network.layers),
        traits=tuple(map(_summarise, network.traits)),
        summary=" ".join(sentences),
        warnings=_without_repeats([*warnings, *notices]),
        feeding=links.feeding,
        source_role=links.source_role.noun if links.source_role else None,
        target_role=links.target_role.noun if links.target_role else None,
        amounts=network.survey.amounts,
        samples=network.sample_count,
        sampling_unit=network.survey.unit,
        effort_of=network.survey.effort_of if network.records.effort.any() else None,
        nodes_with_effort=len(np.unique(network.records.pairs.source[network.records.effort > 0])),
    )


def _counts(network: Network, links: NamedPairs) -> str:
    source = links.source_role.noun if links.source_role else "source"
    target = links.target_role.noun if links.target_role else "target"
    nodes = f"{network.size:,} {'species' if links.feeding else 'nodes'}"
    if network.kind == "undirected":
        return f"{nodes}, {counted(len(network.links), 'undirected link')}."
    if network.kind == "bipartite":
        nodes += (
            f" ({len(network.sources):,} on the {source} side, {len(network.targets):,} on the {target} side)"
        )
    return f"{nodes}, {counted(len(network.links), 'link')} from {source} to {target}."


def _example(network: Network, links: NamedPairs) -> str:
    """A link of the target with the most links, whose direction a reader is likeliest to know."""
    target = int(np.bincount(network.links.target).argmax())
    source = int(network.links.source[network.links.target == target][0])
    verb = (
        "is linked with" if network.kind == "undirected" else "is eaten by" if links.feeding else "links to"
    )
    return f"{network.names[source]} {verb} {network.names[target]}"


def _base_and_top(network: Network) -> list[str]:
    """A web read backwards shows at once here: its algae eat, and its otters do not."""
    eaten_by, eats = (
        np.bincount(end, minlength=network.size) for end in (network.links.source, network.links.target)
    )
    sentences = []
    for opening, links, lacks in (("Eating nothing", eaten_by, eats), ("Eaten by nothing", eats, eaten_by)):
        nodes = np.flatnonzero((links > 0) & (lacks == 0))
        if len(nodes):
            busiest_first = nodes[np.argsort(-links[nodes], kind="stable")]
            sentences.append(f"{opening}: {listed((network.names[node] for node in busiest_first), 3)}.")
    return sentences


def _direction_assumed(network: Network, links: NamedPairs) -> Notice:
    way, fix = (
        ("the rows to the columns", "add rows=source, or rows=target to reverse it")
        if links.from_matrix
        else ("the first column to the second", "give source_column and target_column, by heading or number")
    )
    return Notice(
        "direction_assumed",
        f"Nothing says which way the links run, so they were read from {way}: {_example(network, links)}. "
        f"In a food web the first must be the one eaten. To settle it, {fix}; or set kind to undirected.",
    )


def _without_repeats(notices: list[Notice]) -> tuple[Notice, ...]:
    """Each of a hundred layer files may give the same warning."""
    seen: Counter[str] = Counter()
    kept = []
    for notice in dict.fromkeys(notices):
        seen[notice.code] += 1
        if seen[notice.code] <= MOST_OF_A_CODE:
            kept.append(notice)
    more = {code: count - MOST_OF_A_CODE for code, count in seen.items() if count > MOST_OF_A_CODE}
    return (
        *kept,
        *(Notice(code, f"{counted(count, 'more warning')} like {code}.") for code, count in more.items()),
    )


def _summarise(trait: Trait) -> TraitSummary:
    if isinstance(trait, NumericTrait):
        return TraitSummary(trait.name, "numeric", int(np.isnan(trait.values).sum()), trait.log_scale)
    if isinstance(trait, TaxonomyTrait):
        return TraitSummary(trait.name, "taxonomy", int((trait.taxa < 0).all(axis=1).sum()))
    held = trait.members.sum(axis=1)
    return TraitSummary(
        trait.name, "multi-valued" if (held > 1).any() else "categorical", int((held == 0).sum())
    )
