"""A job's network together with what was since observed."""

from dataclasses import replace
from itertools import compress

import numpy as np

from linkcast.fieldwork.season import Season, read_season
from linkcast.fieldwork.tally import newcomers, note_newcomers, sort_absences, sort_links
from linkcast.network import Network, Records
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, has_value
from linkcast.reading import Inputs, Reading
from linkcast.reading.describe import describe
from linkcast.reading.files.sources import open_table
from linkcast.reading.nodes.numbering import UNKNOWN
from linkcast.reading.pair_lists import read_requested
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import ROLES
from linkcast.reading.time.layers import note_thin_layers
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice


def updated(before: Reading, earlier: Options, later: Inputs, given: Options) -> tuple[Reading, Options]:
    """The next job's network and options. An option that `given` does not set stays as it was."""
    options = earlier.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})
    notices = [notice for notice in before.readback.warnings if notice.code == "direction_assumed"]
    season = read_season(_without_pooled_categories(before, notices), earlier, later, given)
    notices += [*_doubts(season), *season.notices]
    if len(season.absences) and _forecasts_past(season, options):
        message = (
            "The absences were not kept: those pairs are non-links of the new layer, "
            "and may still be linked in the next."
        )
        notices.append(Notice("absences_of_one_layer", message))
        season = replace(season, absences=Pairs.of())
    network = _with_season(season, options)
    sheet = season.sheet
    if later.pairs is not None:
        table = open_table(later.pairs, "pairs", given)
        network = replace(
            network, requested=read_requested(table, sheet, season.nodes, network, options, notices)
        )
    else:
        network = _still_requested(network, notices)

    if len(network.layers) > len(before.network.layers):
        note_thin_layers(network, False, notices)

    # The later file's headings change nothing about what the links mean.
    source, target = ("resource", "consumer") if before.readback.feeding else ("source", "target")
    worded = replace(sheet, source_role=ROLES[source], target_role=ROLES[target], absent=not network.links)
    # What this season's rows had set aside is told with the changes.
    links = [layer.links for layer in network.layers] or [network.links]
    readback = describe(
        replace(network, records=Records.of(*links), node_traits=network.traits), worded, None, notices
    )
    tally = sort_links(season)[1]
    return Reading(
        network,
        replace(
            readback,
            self_loops=tally.self_loops,
            duplicates=tally.repeats,
            direction=before.readback.direction,
            summary=f"{readback.summary} {_changes(season, network)}",
        ),
    ), options


def _forecasts_past(season: Season, options: Options) -> bool:
    """Its absences would then bar pairs for good, and tell the backtest which ones its layer lacks."""
    return options.predict in (None, "next") and len(season.labels) > len(season.network.layers) > 0


def _with_season(season: Season, options: Options) -> Network:
    network, absent = season.network, season.absences
    labels = () if options.predict == "pooled" else tuple(season.labels)
    # Rows of zero alone make no new layer.
    later = season.records[season.records.layer < max(1, len(season.labels))]
    records = network.records.followed_by(later)
    records = records if labels else replace(records, layer=np.zeros_like(records.layer))
    records = records.in_order(undirected=False).rescaled(network.size)
    network = replace(network, records=records, labels=labels, completing=options.predict == "last")
    absent = absent[
        (absent.source != UNKNOWN) & (absent.target != UNKNOWN) & (absent.source != absent.target)
    ]
    return replace(network, absences=Pairs.join(network.absences, absent).distinct().without(network.links))


def _without_pooled_categories(before: Reading, notices: list[Notice]) -> Network:
    """Version 1 stored the categories of all of a node's rows together, which give hidden links away."""
    network = before.network
    said = " ".join(each.message for each in before.readback.warnings if each.code == "trait_values_differ")
    pooled = [
        trait
        for trait in (() if network.records.traits else network.node_traits)
        if isinstance(trait, CategoricalTrait) and quoted(trait.name) in said
    ]
    if pooled:
        message = (
            f"Left out {listed(trait.name for trait in pooled)}: the earlier job pooled that over its rows, "
            "which would flatter the test. To use it, send all the rows as a new job."
        )
        notices.append(Notice("trait_left_out", message))
    return replace(network, node_traits=tuple(trait for trait in network.node_traits if trait not in pooled))


def _still_requested(network: Network, notices: list[Notice]) -> Network:
    if network.requested is None:
        return network
    left = network.requested.without(network.known_links).without(network.absences)
    message = (
        f"As in the earlier job, only its pairs are ranked, of which {len(left):,} are still open."
        if len(left)
        else "Each of the earlier job's pairs is now settled, so every candidate is ranked."
    )
    notices.append(Notice("pairs_inherited", message))
    return replace(network, requested=left if len(left) else None)


def _doubts(season: Season) -> list[Notice]:
    network = season.network
    notices = note_newcomers(season, "Such a name was added as a new node.")
    described = np.any([has_value(trait) for trait in network.traits], axis=0)
    if network.traits and (bare := list(compress(network.names, season.newcomer & ~described))):
        message = f"There are no traits for {listed(bare)}. Send their rows as traits."
        notices.append(Notice("nodes_without_traits", message))
    if count := int(network.absences.within(season.rows).sum()):
        message = f"Took as links {counted(count, 'pair')} that the earlier job had as absences."
        notices.append(Notice("were_absences", message))
    if count := int(network.links.within(season.absences).sum()):
        message = f"Did not add {counted(count, 'absence')} that had been seen as links. They stay links."
        notices.append(Notice("were_links", message))
    return notices


def _changes(season: Season, network: Network) -> str:
    before, (_, links), (_, absences) = season.network, sort_links(season), sort_absences(season)
    added = [
        (len(network.links) - len(before.links), "link"),
        (len(network.absences.without(before.absences)), "absence"),
        (len(newcomers(season)), "node"),
        (max(0, len(network.layers) - len(before.layers)), "layer"),
    ]
    passed_over = [
        (links.known, "known link"),
        (absences.known, "known absence"),
        (links.self_loops + absences.self_loops, "self-loop"),
        (links.repeats + absences.repeats, "repeated row"),
    ]
    news, old = (", ".join(counted(*each) for each in counts if each[0]) for counts in (added, passed_over))
    return f"New since the earlier job: {news or 'no link, absence or node'}." + (
        f" Set aside {old}." if old else ""
    )
