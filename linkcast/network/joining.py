"""A network together with later records of it."""

from dataclasses import replace
from itertools import count

import numpy as np

from linkcast.arrays import Flags, Indices
from linkcast.network.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.records import Records, same_rows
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


def repeats_all(earlier: Network, later: Network) -> bool:
    """Whether the later records hold the earlier ones: the whole survey, sent again with its news."""
    one, other = earlier.records, later.records
    if not len(earlier.links) or not _recurring(one, other, "layer").all():
        return False
    if earlier.survey.samples and later.survey.samples:
        return bool(_repeated_samples(earlier, later)[one.sample[one.is_link]].all())
    counted = earlier.survey.amounts == "counts" and (later.amounts > 1).any()
    return not counted or bool((later.amounts[later.places(earlier.links)] >= earlier.amounts).all())


def joined(earlier: Network, later: Network) -> Network:
    """Both have the same nodes, and `later` has the layers of both. No sighting is counted twice."""
    if not len(later.records):
        return replace(earlier, labels=later.labels)
    tells_less = bool(earlier.survey.samples and not later.survey.samples) or (
        earlier.survey.amounts != "none" and bool((later.amounts == 1).all())
    )
    traits = [{trait.cells.name for trait in each.records.traits} for each in (earlier, later)]
    if repeats_all(earlier, later):
        if tells_less or traits[0] - traits[1]:
            later = later.hiding(_held(later.records, earlier.records, "layer"))
        else:
            earlier = earlier.hiding((earlier.records.effort == 0) | later.records.effort.any())
    earlier, later = _on_one_list_of_samples(earlier, later)
    records, survey = later.records, later.survey
    if earlier.records.is_link.any():
        survey = replace(earlier.survey, samples=survey.samples)
        if not later.labels and np.isfinite(before := earlier.records.time).any():
            # The two files may write their times in different ways, but one is the later.
            order = np.unique(records.time, return_inverse=True)[1]
            records = replace(records, time=np.nanmax(before) + 1 + order)
    effort_of = (earlier if earlier.records.effort.any() else later).survey.effort_of
    records = earlier.records.followed_by(records) if len(earlier.records) else records
    return replace(earlier, records=records, labels=later.labels, survey=replace(survey, effort_of=effort_of))


def _held(one: Records, other: Records, column: str) -> Flags:
    """Which of one's records are of a pair that the other has as a link, with the same value of `column`."""
    values = np.append(getattr(one, column), getattr(other, column))
    places = same_rows(values, np.append(one.pairs.keys, other.pairs.keys))
    return np.isin(places[: len(one)], places[len(one) :][other.is_link])


def _recurring(earlier: Records, later: Records, column: str) -> Flags:
    recurring: Flags = _held(earlier, later, column)[earlier.is_link]
    return recurring


def _repeated_samples(earlier: Network, later: Network) -> Flags:
    """The earlier samples that were sent again. Each season may number its samples from 1, so a name is
    not enough: their links must be there too."""
    number_of = {name: number for number, name in enumerate(later.survey.samples)}
    numbers = np.array([number_of.get(name, -2) for name in earlier.survey.samples])
    records = earlier.records[earlier.records.is_link]
    shared = replace(records, sample=numbers[records.sample])[numbers[records.sample] >= 0]
    same = len(shared) and _recurring(shared, later.records, "sample").mean() >= NEARLY_ALL
    # Effort alone describes the samples that are there, unless they have had theirs.
    described = not later.records.is_link.any() and not earlier.records.effort.any()
    return np.asarray((numbers >= 0) & bool(same or described))


def _on_one_list_of_samples(earlier: Network, later: Network) -> tuple[Network, Network]:
    """A season without samples is one sample."""
    if not earlier.survey.samples and earlier.records.is_link.any():
        unsampled = replace(later.records, sample=later.records.sample.clip(max=0))
        return earlier, replace(later, records=unsampled, survey=replace(later.survey, samples=()))
    if not earlier.survey.samples:
        return earlier, later
    names, records = list(earlier.survey.samples), earlier.records
    again = _repeated_samples(earlier, later) if earlier.records.is_link.any() else np.ones(len(names), bool)
    renewed = np.where(records.effort > 0, later.records.effort.any(), later.records.is_link.any())
    earlier = earlier.hiding(again[records.sample] & (records.sample >= 0) & renewed)
    number_of, numbers = {name: number for number, name in enumerate(names)}, []
    for name in later.survey.samples or ("later",):
        if number_of.get(name, len(again)) >= len(again) or not again[number_of[name]]:
            name = next(new for k in count(1) if (new := f"{name} ({k})" if k > 1 else name) not in number_of)
            number_of[name] = len(number_of)
        numbers.append(number_of[name])
    records = replace(later.records, sample=np.array([*numbers, -1])[later.records.sample])
    return earlier, replace(later, records=records, survey=replace(later.survey, samples=tuple(number_of)))
