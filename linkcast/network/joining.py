"""A network together with later records of it."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags, Indices
from linkcast.network.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.records import OUTSIDE, Records, same_rows
from linkcast.network.traits import of_nodes

NEARLY_ALL = 0.9


def grown(network: Network, names: tuple[str, ...], first_target: int, numbers: Indices) -> Network:
    """Among more nodes, in which its own have these numbers, in the same order."""
    former = np.full(len(names), -1)
    former[numbers] = np.arange(network.size)

    def moved(pairs: Pairs) -> Pairs:
        return Pairs(numbers[pairs.source], numbers[pairs.target])

    return replace(
        network,
        names=names,
        first_target=first_target,
        records=replace(network.records, pairs=moved(network.records.pairs)),
        node_traits=tuple(of_nodes(trait, former) for trait in network.node_traits),
        absences=moved(network.absences),
        requested=None if network.requested is None else moved(network.requested),
    )


def joined(earlier: Network, later: Network) -> Network:
    """Both have the same nodes, and `later` has the layers of both. No sighting is counted twice."""
    records, survey = later.records, earlier.survey
    if not len(records):
        return replace(earlier, labels=later.labels)
    if not len(earlier.records):
        return replace(earlier, records=records, labels=later.labels, survey=later.survey)
    whole = _repeats_all(earlier, later)
    if survey.unit and later.links and _adds_only_links(earlier, later, whole):
        return _with_sought(earlier, later)
    if whole and {t.cells.name for t in earlier.records.traits} - {t.cells.name for t in records.traits}:
        # Sent again without the traits that were on its rows, it cannot stand in for them.
        later, whole = later.hiding(_held(records, earlier.records, "layer") & (records.effort == 0)), False
    again = np.full(len(earlier.records), True) if whole else _sent_again(earlier, later)
    # With counts on both, they are a better measure than a season taken for one sample.
    unsampled = bool(later.links) and not (survey.samples and later.survey.samples)
    if whole:
        survey = replace(later.survey, effort_of=survey.effort_of, effort_assumed=survey.effort_assumed)
    if unsampled and not (whole and later.survey.samples) and earlier.links:
        earlier, later = _without_samples(earlier), _without_samples(later)
    later = _with_effort_once(earlier, later, again)
    later = _on_one_list_of_samples(earlier, later, again)
    records = _after(earlier, later)
    # A link that was once seen stays, even if it is left out of what is sent again.
    dropped = again & earlier.records.is_link & ~_held(earlier.records, records, "layer")
    sample = np.where(dropped & whole & bool(later.survey.samples), OUTSIDE, earlier.records.sample)
    kept = replace(earlier.records, sample=sample)[~again | dropped | (earlier.records.effort > 0)]
    effort_of = (earlier if kept.effort.any() else later).survey.effort_of
    survey = replace(survey, samples=later.survey.samples, effort_of=effort_of)
    return replace(
        earlier,
        records=kept.followed_by(records) if len(kept) else records,
        labels=later.labels,
        survey=survey,
    )


def _held(one: Records, other: Records, column: str, counted: bool = False) -> Flags:
    """Which of one's records are of a link of the other, with the same value of `column`.

    If `counted`, the other must have seen it at least as often.
    """
    values = np.append(getattr(one, column), getattr(other, column))
    own, theirs = np.split(same_rows(values, np.append(one.pairs.keys, other.pairs.keys)), [len(one)])
    seen, seen_again = (
        np.bincount(places, records.amount * records.is_link, len(values))
        for places, records in ((own, one), (theirs, other))
    )
    held: Flags = (seen_again[own] > 0) & (seen_again[own] >= seen[own] * counted)
    return held


def _repeats_all(earlier: Network, later: Network) -> bool:
    """Whether the later records are the whole survey again, with its news and perhaps a few corrections."""
    records, counts = earlier.records, earlier.survey.amounts == "counts"
    if not earlier.links or (earlier.survey.samples and later.survey.samples):
        return False
    dated = earlier.survey.clock == later.survey.clock not in (None, "labels")
    if dated and not np.isin(records.time, later.records.time).any():
        return False
    held = _held(records, later.records, "layer", counts and bool((later.amounts > 1).any()))[records.is_link]
    # A second survey of a well-known network sees nearly every link too, but seldom each as often.
    return bool(held.mean() >= (NEARLY_ALL if counts else 1))


def _adds_only_links(earlier: Network, later: Network, whole: bool) -> bool:
    """Whether the later rows leave out how often the known links were seen, as a list of new finds does."""
    counted = earlier.survey.amounts == "counts" and bool((later.amounts > 1).any())
    sampled = bool(earlier.survey.samples and later.survey.samples)
    return not (counted or sampled) or not (whole or later.links.within(earlier.links).any())


def _with_sought(earlier: Network, later: Network) -> Network:
    """The new links, outside the survey. As links seen once they would make it look less complete."""
    records = later.records[~later.records.pairs.within(earlier.links)]
    return replace(
        earlier, records=earlier.records.followed_by(replace(records, sample=np.full(len(records), OUTSIDE)))
    )


def _sent_again(earlier: Network, later: Network) -> Flags:
    """The earlier records of samples, layers or dates that the later ones hold too, nearly in full."""
    one, other = earlier.records, later.records
    counts, again = earlier.survey.amounts == "counts", np.zeros(len(one), bool)
    if earlier.survey.samples and later.survey.samples and not earlier.labels:
        # Each season may number its samples from 1, so a name is not enough.
        group = _seasons(earlier)[one.sample]
        one = replace(one, sample=_namesakes(earlier, later)[one.sample])
        column, shared = "sample", np.isin(one.sample, other.sample[other.is_link])
    elif earlier.labels or earlier.survey.clock == later.survey.clock not in (None, "labels"):
        column = "layer" if earlier.labels else "time"
        group = np.unique(getattr(one, column), return_inverse=True)[1]
        shared = np.isin(getattr(one, column), getattr(other, column))
    else:
        return again
    held, links = _held(one, other, column, counts and column != "sample"), shared & one.is_link
    share = np.bincount(group, held & links) / np.bincount(group, links).clip(min=1)
    return np.asarray(shared & (share[group] >= NEARLY_ALL) & (counts or bool(earlier.survey.unit)))


def _namesakes(earlier: Network, later: Network) -> Indices:
    """For each earlier sample, and last for none: the later one of that name, or -2."""
    number_of = {name: number for number, name in enumerate(later.survey.samples)}
    return np.array([*(number_of.get(name, -2) for name in earlier.survey.samples), -2])


def _seasons(network: Network) -> Indices:
    """For each sample, and last for none: how many earlier ones have its name."""
    names = pl.Series("name", [*network.survey.samples, None], pl.String).to_frame()
    return names.select(pl.int_range(pl.len()).over("name")).to_series().to_numpy()


def _without_samples(network: Network) -> Network:
    sample = np.where(network.records.effort > 0, OUTSIDE, network.records.sample.clip(max=0))
    return replace(
        network, records=replace(network.records, sample=sample), survey=replace(network.survey, samples=())
    )


def _with_effort_once(earlier: Network, later: Network, again: Flags) -> Network:
    """The later records, less the effort that the earlier ones have already."""
    one, other = earlier.records, later.records
    if not (one.effort.any() and other.effort.any()):
        return later
    if earlier.survey.samples and later.survey.samples and (other.sample[other.effort > 0] >= 0).any():
        namesake, seasons = _namesakes(earlier, later)[one.sample], _seasons(earlier)[one.sample]
        # A sample that comes with its effort and none of its links is the old one, if most of them do.
        bare = (one.effort > 0) & np.isin(
            namesake, np.setdiff1d(other.sample[other.effort > 0], other.sample[other.is_link])
        )
        repeated = (one.effort > 0) & np.isin(one.sample, one.sample[again])
        share = np.bincount(seasons, bare | repeated) / np.bincount(seasons, one.effort > 0).clip(min=1)
        resent = repeated | (bare & (share[seasons] >= NEARLY_ALL))
        return later.hiding((other.effort > 0) & np.isin(other.sample, namesake[resent]))
    before, now = (np.bincount(each.pairs.source, each.effort, earlier.size) for each in (one, other))
    growth = (other.amount.sum() + one.amount[~again].sum()) / max(1, one.amount.sum())
    # Totals that have grown as the survey has include the earlier ones.
    totals = (
        (now >= before).all() and (again.any() or not later.links) and now.sum() / before.sum() > growth - 0.5
    )
    if not totals:
        return later
    more = np.flatnonzero(now > before)
    records = other[other.effort == 0].followed_by(Records.of_effort(more, 1.0 * (now - before)[more]))
    return replace(later, records=records)


def _on_one_list_of_samples(earlier: Network, later: Network, again: Flags) -> Network:
    """A later sample is an earlier one if it replaces that, or if it is the effort that the job lacked."""
    if not earlier.survey.samples:
        return later if again[earlier.records.is_link].all() else _without_samples(later)
    numbers = np.full(len(later.survey.samples) + 1, OUTSIDE)
    described = not later.links and not earlier.records.effort.any()
    same = np.unique(earlier.records.sample[(again | described) & (earlier.records.sample >= 0)])
    namesake = _namesakes(earlier, later)[same]
    numbers[namesake[namesake >= 0]] = same[namesake >= 0]
    new = np.flatnonzero(numbers[:-1] == OUTSIDE)
    numbers[new] = len(earlier.survey.samples) + np.arange(len(new))
    names = (*earlier.survey.samples, *(later.survey.samples[k] for k in new))
    records = replace(later.records, sample=numbers[later.records.sample])
    return replace(later, records=records, survey=replace(later.survey, samples=names))


def _after(earlier: Network, later: Network) -> Records:
    """The later records. Where the two write their times in different ways, theirs are simply the later."""
    records, before = later.records, earlier.records.time
    if later.labels or earlier.survey.clock == later.survey.clock != "labels" or np.isnan(before).all():
        return records
    return replace(records, time=np.nanmax(before) + 1 + np.unique(records.time, return_inverse=True)[1])
