"""Files that are pooled, with the rows that came in two of them counted once."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Floats, Indices
from linkcast.network.doubling import pasted
from linkcast.network.overlap import NEARLY_ALL, Overlap, Seen, by_counts, by_dates, by_samples
from linkcast.network.records import same_rows
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import counted
from linkcast.reading.repeats import added, is_answered, once, replaces
from linkcast.reading.survey import COUNT, FEWEST_SAMPLES
from linkcast.reading.table import words
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

FEWEST_LINKS = 5
"""Files that were cut in the middle of a day or a sample may share a row or two."""
LABELS = ("sample", "time", "moment")


def each_once(
    files: list[NamedPairs], options: ReadingOptions, last_chance: bool, notices: list[Notice]
) -> list[NamedPairs]:
    """With `last_chance`, no job follows that `overlap` could be meant for."""
    if options.amounts == "none" or not any(_has_sightings(each, options) for each in files):
        return files
    sizes = [len(each.rows) for each in files]
    rows = pl.concat(
        (each.rows.select(pl.col("^(source|target|amount|sample|time|moment)$")) for each in files),
        how="diagonal",
    )
    labels = [name for name in LABELS if name in rows.columns and not rows[name].has_nulls()]
    given = rows["amount"].to_numpy()
    asks = "time" not in labels and options.amounts != "strengths" and bool((given == given.round()).all())
    in_samples = "sample" in labels and rows["sample"].n_unique() >= FEWEST_SAMPLES
    pool = _Pool(rows, labels, sizes, options.kind or files[0].kind) if len(files) > 1 else None
    sure, most, unclear = pool.repeated(given) if pool else (0 * given, 0 * given, None)
    label = files[0].label if len(files) == 1 else "edges"
    if options.overlap == "add":
        notices += [added(label)] * bool(most.any())
    left = given - sure * (options.overlap != "add")
    if asks and not in_samples:
        copies, kept = np.zeros(len(rows), bool), left > 0
        copies[kept] = pasted(rows.filter(kept).hash_rows())
        if copies.any():
            place = int(copies.argmax())
            file = files[int(np.searchsorted(np.cumsum(sizes), place, "right"))]
            first = pl.concat(each.rows["row"] for each in files)[place]
            sign = f"{counted(int(copies.sum()), 'row')} from row {first} on repeat others, in the same order"
            if replaces(file.label, sign, options, notices):
                left = left * ~copies
                unclear = pool.repeated(left)[2] if pool else None
    if pool and options.overlap != "add":
        if asks and unclear is not None:
            sign = "more of its rows are like those of another file than sampling explains"
            replaces(files[unclear].label, sign, options, notices)
            left = left - pool.repeated(left, only_unclear=True)[1]
        elif options.overlap and last_chance and (left == given).all() and not is_answered(notices):
            left = given - most
    if not (count := int((left < given).sum())):
        return files
    notices.append(once(label, counted(count, "row"), options))
    return _with_amounts(files, np.split(left, np.cumsum(sizes)[:-1]))


def _has_sightings(links: NamedPairs, options: ReadingOptions) -> bool:
    """In a plain list of links, a repeated row changes nothing."""
    counts = options.amounts == "counts" or re.search(COUNT, " ".join(words(links.amount_heading)))
    return bool(
        counts or {*LABELS} & {*links.rows.columns} or not links.rows["amount"].is_in([0.0, 1.0]).all()
    )


class _Pool:
    def __init__(self, rows: pl.DataFrame, labels: list[str], sizes: list[int], kind: str | None) -> None:
        source, target = np.split(_numbered(pl.concat([rows["source"], rows["target"]])), 2)
        ends = np.sort([source, target], axis=0) if kind == "undirected" else (source, target)
        self.link, self.labels = same_rows(*ends), labels
        self.label = same_rows(*(_numbered(rows[name]) for name in labels)) if labels else 0 * source
        self.file = np.repeat(np.arange(len(sizes)), sizes)

    def repeated(self, amounts: Floats, only_unclear: bool = False) -> tuple[Floats, Floats, int | None]:
        """How much of each row another file surely repeats, how much it may, and a file that is in doubt."""
        sure, most = np.zeros((2, len(amounts)))
        unclear, before = None, np.zeros(len(amounts), bool)
        # A file that holds another is the larger, in whichever order they came.
        for file in np.argsort(np.bincount(self.file, amounts), kind="stable").tolist():
            left = amounts - (most if only_unclear else sure)
            seen = Seen(self.link, left, self.file, self.label)
            earlier, later = before & (left > 0), (self.file == file) & (left > 0)
            if earlier.any() and later.any():
                found = self._compared(seen[earlier], seen[later])
                sure[earlier] += found.surely
                most[earlier] += found.at_most if found.unclear or not only_unclear else found.surely
                unclear = file if found.unclear else unclear
            before |= later
        return sure, np.minimum(most, amounts), unclear

    def _compared(self, earlier: Seen, later: Seen) -> Overlap:
        if not self.labels:
            return by_counts(earlier, later)
        return (by_samples if self.labels == ["sample"] else by_dates)(earlier, later, FEWEST_LINKS)


def _numbered(names: pl.Series) -> Indices:
    distinct = names.unique()
    return names.replace_strict(distinct, distinct.str.to_lowercase().rank("dense").cast(pl.Int64)).to_numpy()


def _with_amounts(files: list[NamedPairs], amounts: list[Floats]) -> list[NamedPairs]:
    """A sample that was looked at goes with its rows."""
    kept = list(files)
    for place, (file, left) in enumerate(zip(files, amounts, strict=True)):
        given, looked = file.rows["amount"].to_numpy(), file.looked
        rows = file.rows.with_columns(amount=left).filter((left > 0) | (given == 0))
        if looked is not None and (left < given).any():
            for other in kept[:place] + kept[place + 1 :]:
                if other.looked is not None and other.looked.columns == looked.columns:
                    looked = looked.join(other.looked, looked.columns, "anti", maintain_order="left")
            if left.sum() <= (1 - NEARLY_ALL) * given.sum():
                looked = looked.filter(pl.col("sample").is_in(rows["sample"].implode()))
        kept[place] = replace(file, rows=rows, looked=looked)
    return kept
