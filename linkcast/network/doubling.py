"""Signs that one survey holds some of its records twice, which would make it look complete."""

import numpy as np
import polars as pl

from linkcast.arrays import Flags, Floats, Indices
from linkcast.network.network import Network
from linkcast.network.overlap import SURE, Split
from linkcast.network.records import OUTSIDE

HEAP = 3.5
"""In standard deviations. Real counts come in clusters, and reach 2.7."""
TWIN_LINKS = 3
"""Smaller samples are often equal by chance."""
FEWEST_LINKS, LEAST_SHARE = 5, 0.05
RUN = 20
"""Rows."""


def heap(sightings: Floats, samples: int = 0) -> int | None:
    """A number of sightings that too many links have, and about as many as were seen once.

    Whatever the links' rates, chance gives k! f(k) a convex logarithm, so each f(k) is bounded by the two
    beside it. Doubled records break that bound at 2.
    """
    times, links = np.unique(sightings, return_counts=True)
    below, above = (
        np.bincount(times.searchsorted(times[has] + step), links[has], len(times)) + 1
        for step in (1, -1)
        for has in [np.isin(times + step, times)]
    )
    room = (samples - times + 1) / (samples - times).clip(min=1e-9) if samples else 1
    bound = np.sqrt(room * (1 + 1 / times.clip(min=1)) * below * above)
    excess = 2 * (np.sqrt(links) - np.sqrt(bound))
    heaps = times[(times > 1) & (excess > HEAP) & (2 * links >= links[times == 1].sum())]
    return int(heaps[0]) if len(heaps) else None


def copied_rows(network: Network) -> Flags:
    """The records to leave out if rows are equal to others far more often than sightings would be."""
    records = network.records
    seen = records.is_link & (records.sample != OUTSIDE)
    rows = pl.DataFrame(
        {
            "link": records.pairs.keys,
            "amount": records.amount,
            "sample": records.sample,
            "time": records.time if network.survey.clock else np.zeros(len(records)),
        }
    ).filter(seen)
    copies = np.zeros(len(records), bool)
    if len(rows) == len(network.links):
        return copies
    two = rows.group_by("link").agg(pl.len(), one=pl.first("amount"), other=pl.last("amount")).filter(len=2)
    equal = Split(two["one"].to_numpy(), two["other"].to_numpy()).chance_level(in_both=True) < SURE / 10
    if equal or heap(network.amounts):
        copies[seen] = _surplus(rows.hash_rows())
    return copies


def copied_samples(network: Network) -> Flags:
    """The records of samples that hold just what another does, down to links that no third one has."""
    records = network.records
    columns = [records.pairs.keys, records.amount, *[records.time] * bool(network.survey.clock)]
    contents = np.zeros(len(network.survey.samples), np.uint64)
    seen, looked = (each & (records.sample != OUTSIDE) for each in (records.is_link, records.effort > 0))
    np.add.at(contents, records.sample[seen], pl.DataFrame(columns).hash_rows().to_numpy()[seen])
    link, sample = network.incidence
    sightings, large = np.bincount(link), np.bincount(sample, minlength=len(contents)) >= TWIN_LINKS
    one, other = sample[sightings[link] == 2].reshape(-1, 2).T
    twins = (contents[one] == contents[other]) & large[one]
    heaped = heap(sightings * 1.0, network.sample_count)
    if twins.sum() < max(FEWEST_LINKS, LEAST_SHARE * len(one)) and not heaped:
        return np.zeros(len(records), bool)
    # Empty samples differ only in their effort.
    empty = looked & (contents == 0)[records.sample]
    efforts = pl.DataFrame([records.pairs.keys, records.effort]).hash_rows().to_numpy()
    np.add.at(contents, records.sample[empty], efforts[empty])
    surplus = _surplus(pl.Series(contents))
    if large.any() and surplus[large].mean() < 1 / 4 and not heaped:
        surplus &= large
    return np.asarray(surplus[records.sample] & (records.sample != OUTSIDE))


def copied_effort(network: Network) -> Flags:
    """The records to leave out if most of the samples' effort is listed more than once."""
    records = network.records
    looked = (records.effort > 0) & (records.sample != OUTSIDE)
    rows = pl.DataFrame([records.pairs.keys[looked], records.sample[looked], records.effort[looked]])
    copies = np.zeros(len(records), bool)
    if len(rows) >= RUN and rows.is_duplicated().sum() > len(rows) / 2:
        copies[looked] = _surplus(rows.hash_rows())
    return copies


def pasted(rows: pl.Series) -> Flags:
    """Which rows, given as hashes in the file's order, are in a long run that came before."""
    values = rows.to_numpy()
    if len(values) < 2 * RUN or rows.n_unique() > len(values) - RUN / 2:
        return np.zeros(len(values), bool)
    runs = np.zeros(len(values) - RUN + 1, np.uint64)
    for step in range(RUN):
        runs = runs * np.uint64(1_000_003) + values[step : step + len(runs)]
    # A few common rows can follow each other in the same order by chance, and many different ones cannot.
    before = pl.DataFrame({"row": rows}).select(pl.int_range(pl.len()).diff().over("row")).to_series()
    fresh = _in_runs(before.fill_null(RUN).to_numpy() >= RUN)[RUN - 1 : len(values)]
    starts = ~pl.Series(runs).is_first_distinct().to_numpy()
    stretch = np.cumsum(~starts)
    varied = np.bincount(stretch, starts & (fresh >= 0.75 * RUN)) > 0
    return _in_runs(starts & varied[stretch]) > 0


def _in_runs(flags: Flags) -> Indices:
    """How many of the last RUN flags are set, at each place until the last has passed."""
    return np.convolve(flags, np.ones(RUN, np.int64))


def _surplus(hashes: pl.Series) -> Flags:
    """Equal ones that are too many, if all came as often as the repeated ones usually do."""
    table = hashes.to_frame("hash").select(
        equal=pl.len().over("hash"), place=pl.int_range(pl.len()).over("hash")
    )
    usual = table.filter(place=1)["equal"].mode().min() or 1
    return (table["place"] % usual > 0).to_numpy()
