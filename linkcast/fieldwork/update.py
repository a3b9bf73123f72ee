"""A job's network together with what was since observed."""

from dataclasses import replace
from itertools import compress

import numpy as np

from linkcast.fieldwork.later_traits import has_value
from linkcast.fieldwork.season import Season, read_season
from linkcast.fieldwork.tally import newcomers, note_newcomers, sort_absences, sort_links
from linkcast.network import Layer, Network
from linkcast.network.pairs import Pairs
from linkcast.reading import Inputs, Reading
from linkcast.reading.describe import describe
from linkcast.reading.files.sources import open_table
from linkcast.reading.nodes.numbering import UNKNOWN
from linkcast.reading.pair_lists import read_requested
from linkcast.reading.phrases import counted, listed
from linkcast.reading.roles import ROLES
from linkcast.reading.time.layers import Layering, note_thin_layers
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice


def updated(before: Reading, earlier: Options, later: Inputs, given: Options) -> tuple[Reading, Options]:
    """The next job's network and options. An option that `given` does not set stays as it was."""
    options = earlier.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})
    season = read_season(before.network, earlier, later, given)
    notices = [notice for notice in before.readback.warnings if notice.code == "direction_assumed"]
    notices += [*_doubts(season), *season.notices]
    if len(season.absences) and _forecasts_past(season, options):
        message = (
            "The absences were not kept: those pairs are non-links of the new layer, "
            "and may still be linked in the next."
        )
        notices.append(Notice("absences_of_one_layer", message))
        season = replace(season, absences=Pairs.of())
    network = _with_season(season, pooled=options.predict == "pooled")
    sheet = season.sheet
    if later.pairs is not None:
        table = open_table(later.pairs, "pairs", given)
        network = replace(
            network, requested=read_requested(table, sheet, season.nodes, network, options, notices)
        )
    else:
        network = _still_requested(network, options, notices)

    if len(network.layers) > len(before.network.layers):
        sizes = [len(layer.links) for layer in network.layers]
        note_thin_layers(Layering(season.labels, np.repeat(range(len(sizes)), sizes), ""), options, notices)

    # The later file's headings change nothing about what the links mean.
    source, target = ("resource", "consumer") if before.readback.feeding else ("source", "target")
    worded = replace(sheet, source_role=ROLES[source], target_role=ROLES[target], absent=not network.links)
    readback = describe(network, worded, network.links, None, notices)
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


def _with_season(season: Season, pooled: bool) -> Network:
    network, rows, absent = season.network, season.rows, season.absences
    links = Pairs.join(network.links, rows[rows.source != rows.target]).distinct()
    absent = absent[
        (absent.source != UNKNOWN) & (absent.target != UNKNOWN) & (absent.source != absent.target)
    ]
    before = [layer.links for layer in network.layers]
    layers = tuple(
        Layer(label, Pairs.join(*before[place : place + 1], season.links_in(place)).distinct())
        for place, label in enumerate([] if pooled else season.labels)
    )
    absences = Pairs.join(network.absences, absent).distinct().without(links)
    return replace(network, links=links, absences=absences, layers=layers)


def _still_requested(network: Network, options: Options, notices: list[Notice]) -> Network:
    if network.requested is None:
        return network
    settled = network.links
    if network.layers:
        settled = network.layers[-1].links if options.predict == "last" else Pairs.of()
    left = network.requested.without(settled).without(network.absences)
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
