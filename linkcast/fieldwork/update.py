"""A job's network together with what was since observed."""

from dataclasses import replace
from itertools import compress

import numpy as np

from linkcast.arrays import Floats
from linkcast.completeness import USUALLY_MISSING, Unseen, links_like_references, missing_fraction
from linkcast.fieldwork.tally import newcomers, note_newcomers, sort_absences, sort_links
from linkcast.network import Network, Records
from linkcast.network.joining import joined, repeats_all
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, has_value
from linkcast.reading import Earlier, Inputs, Reading, Season, read_season
from linkcast.reading.assembly import settled
from linkcast.reading.describe import describe
from linkcast.reading.nodes.numbering import UNKNOWN
from linkcast.reading.pair_lists import read_requested
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import ROLES
from linkcast.reading.time.layers import note_thin_layers
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice

RESURVEY = 0.25
"""A season that saw this share of the known links again was a second survey, and no search for new ones."""
SURELY_SOME = 10


def updated(before: Reading, earlier: Options, later: Inputs, given: Options) -> tuple[Reading, Options]:
    """The next job's network and options. An option that `given` does not set stays as it was."""
    options = earlier.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})
    notices = [notice for notice in before.readback.warnings if notice.code == "direction_assumed"]
    if earlier.missingness == "rare" and "missingness" not in given.model_fields_set:
        options = options.model_copy(update={"missingness": "uniform"})
        notices.append(Notice("option_dropped", "The earlier job's missingness=rare no longer exists."))
    season = read_season(later, given, Earlier(_without_pooled_categories(before, notices), earlier))
    notices += [*_doubts(season), *season.notices]
    if len(season.absences) and _forecasts_past(season, options):
        message = (
            "The absences were not kept: those pairs are non-links of the new layer, "
            "and may still be linked in the next."
        )
        notices.append(Notice("absences_of_one_layer", message))
        season = replace(season, absences=Pairs.of())
    network, sheet = (
        settled(_with_season(season, options, given, notices), options, notices),
        season.parts.links,
    )
    if (table := season.parts.pairs) is not None:
        network = replace(
            network, requested=read_requested(table, sheet, season.nodes, network, options, notices)
        )
    else:
        network = _still_requested(network, notices)
    if len(network.layers) > len(before.network.layers):
        note_thin_layers(network, False, notices)
    if "missing_fraction" not in given.model_fields_set:
        share = _still_missing(season, network, earlier.missing_fraction, notices)
        options = options.model_copy(update={"missing_fraction": share})

    # The later file's headings change nothing about what the links mean.
    said = before.readback
    source, target = ("resource", "consumer") if said.feeding else ("source", "target")
    roles = ROLES[said.source_role or source], ROLES[said.target_role or target]
    worded = replace(sheet, source_role=roles[0], target_role=roles[1], absent=not network.links)
    readback, tally = describe(network, worded, None, notices, set_aside=False), sort_links(season)[1]
    return Reading(
        network,
        replace(
            readback,
            self_loops=tally.self_loops,
            duplicates=tally.repeats,
            direction=said.direction,
            summary=f"{readback.summary} {_changes(season, network)}",
        ),
    ), options


def _forecasts_past(season: Season, options: Options) -> bool:
    """Its absences would then bar pairs for good, and tell the backtest which ones its layer lacks."""
    return options.predict in (None, "next") and len(season.later.labels) > len(season.network.labels) > 0


def _with_season(season: Season, options: Options, given: Options, notices: list[Notice]) -> Network:
    earlier, later, absent = season.network, season.later, season.absences
    # Rows of zero alone make no new layer.
    later = later.hiding(later.records.layer >= max(1, len(later.labels)))
    if earlier.survey.unit and len(later.links) and not repeats_all(earlier, later):
        later = _in_like_terms(season, later, notices)
    network = joined(earlier, later)
    if (later.survey.samples and not network.survey.samples) or (
        later.survey.amounts,
        network.survey.amounts,
    ) == ("counts", "none"):
        message = (
            "The earlier job lacks the counts or samples that these rows have, so those are not used. "
            "To use them, send every season's rows as a new job."
        )
        notices += [Notice("amounts_unused", message)] * (not network.labels)
    labels = () if options.predict == "pooled" else network.labels
    records = (
        network.records if labels else replace(network.records, layer=np.zeros_like(network.records.layer))
    )
    absent = absent[
        (absent.source != UNKNOWN) & (absent.target != UNKNOWN) & (absent.source != absent.target)
    ]
    return replace(
        network,
        records=records.in_order(undirected=False).rescaled(network.size),
        labels=labels,
        completing=options.predict == "last",
        absences=Pairs.join(network.absences, absent).distinct().without(network.links),
        survey=replace(network.survey, amounts=given.amounts or network.survey.amounts),
    )


def _in_like_terms(season: Season, later: Network, notices: list[Notice]) -> Network:
    """A survey's later records, with the effort that the job's have, or without it if they have none."""
    earlier, sheet = season.network, season.parts.links
    counts = earlier.survey.unit == "counts" and (later.amounts > 1).any()
    if counts and later.links.within(earlier.links).all():
        expected = Unseen.of(earlier).found_by(later.amounts.sum() / earlier.amounts.sum())
        if expected > SURELY_SOME and (later.amounts <= earlier.amounts[earlier.places(later.links)]).all():
            raise sheet.table.fault(
                f"it has no new link, where so many observations should bring about {expected:.0f}, so the "
                "job seems to hold these rows already. Counted twice, they would make it look complete."
            )
    if earlier.survey.samples and not later.survey.samples:
        notices.append(Notice("one_sample", f"{sheet.label}: it names no samples, so it was taken as one."))
    had, has = earlier.records.effort.any(), later.records.effort.any()
    if has and not had:
        message = "Left out the effort: the earlier job has none. First send its own, with after alone."
        notices.append(Notice("effort_unused", message))
        return later.hiding(later.records.effort > 0)
    if had and not has:
        effort = np.bincount(earlier.records.pairs.source, earlier.records.effort, earlier.size)
        nodes = np.flatnonzero(effort)
        before, since = (_yield(each, earlier)[nodes] for each in (earlier, later))
        looked = Records.plain(
            Pairs(nodes, nodes),
            amount=0.0 * nodes,
            sample=np.full(len(nodes), -1),
            effort=effort[nodes] * since / before.clip(min=1),
        )
        message = "No effort came with these rows, so it was taken to have grown with each node's records."
        notices.append(Notice("effort_assumed", message))
        return replace(later, records=later.records.followed_by(looked))
    return later


def _yield(network: Network, earlier: Network) -> Floats:
    """Each node's records, at the end that the effort is of."""
    seen = network.records.pairs[network.records.is_link]
    ends = (
        getattr(seen, earlier.survey.effort_of)
        if earlier.kind == "directed"
        else np.append(seen.source, seen.target)
    )
    return np.bincount(ends, minlength=network.size) * 1.0


def _still_missing(
    season: Season, network: Network, assumed: float | None, notices: list[Notice]
) -> float | None:
    """The share of real links that is missing now. None leaves it to be estimated, or at its default."""
    earlier = season.network
    known, now = len(earlier.latest_links), len(network.latest_links)
    if (
        (network.survey.unit and not assumed)
        or network.is_forecast
        or network.labels != earlier.labels
        or now == known
    ):
        return assumed
    share = assumed or missing_fraction(earlier)
    seen = season.links_in(season.predicted)
    again = int(seen.within(earlier.latest_links).sum())
    if RESURVEY * known <= again < known and again >= SURELY_SOME:
        # Chapman's (1951) estimate from two samples.
        real = (known + 1) * (len(seen) + 1) / (again + 1) - 1
        why = f"the season saw {again:,} of the {known:,} known links again, and {now - known:,} others"
    elif earlier.references and not assumed and share > USUALLY_MISSING:
        real, why = links_like_references(earlier), "this network is taken to be as dense as its references"
    else:
        # Finding all that was assumed to be missing does not show that nothing is.
        real = max(known / (1 - share), now / (1 - min(share, USUALLY_MISSING) ** 2))
        why = f"it was {share:.3g}, and {counted(now - known, 'link')} came since"
    left = float(f"{np.clip(1 - now / real, 0.001, 0.99):.3g}")
    message = f"missing_fraction is now {left:g}: {why}. Send it to set another."
    notices.append(Notice("missing_fraction_updated", message))
    return left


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
    if count := int(network.absences.within(season.later.links).sum()):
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
    counted_again = bool(network.survey.unit)
    if counted_again:
        added += [(network.sample_count - before.sample_count, "sample")]
        added += [
            (
                int(network.amounts.sum() - before.amounts.sum()) * (network.survey.amounts == "counts"),
                "observation",
            )
        ]
    passed_over = [
        (links.known * (not counted_again), "known link"),
        (absences.known, "known absence"),
        (links.self_loops + absences.self_loops, "self-loop"),
        (links.repeats * (not counted_again) + absences.repeats, "repeated row"),
    ]
    news, old = (
        ", ".join(counted(*each) for each in counts if each[0] > 0) for counts in (added, passed_over)
    )
    return f"New since the earlier job: {news or 'no link, absence or node'}." + (
        f" Set aside {old}." if old else ""
    )
