"""A small job and later files for it. The ranking is made up, so that every figure can be worked out."""

import polars as pl

from linkcast import Options
from linkcast.fieldwork.update import updated
from linkcast.fieldwork.verification import verify
from linkcast.network.candidates import Candidates
from linkcast.reading import File, Inputs, read

CHAIN = [(f"s{i}", f"s{j}") for i in range(8) for j in (i + 1, i + 2) if j < 8]
"""13 links among 8 species."""


def sheet(*rows, header=("resource", "consumer")):
    lines = [",".join(map(str, row)) for row in ([header, *rows] if header else rows)]
    return File("sheet.csv", "\n".join(lines).encode())


def named(network, pairs):
    return {(network.names[a], network.names[b]) for a, b in zip(pairs.source, pairs.target, strict=True)}


class Job:
    """Its candidates are ranked in the order of their names, with scores 1/2, 1/3, ..."""

    def __init__(self, edges=None, traits=None, absences=None, pairs=None, **options):
        self.options = Options(**options)
        self.reading = read(Inputs(edges or sheet(*CHAIN), traits, absences, pairs), self.options)
        network = self.network = self.reading.network
        candidates = next(Candidates(network).blocks(10_000))
        self.candidates = len(candidates)
        ranked = sorted(named(network, candidates if pairs is None else network.requested))
        table = pl.DataFrame(ranked[: self.options.top], ["source", "target"], orient="row")
        self.ranking = table.with_row_index("rank", 1).with_columns(score=1 / (pl.col("rank") + 1))

    def verify(self, edges=None, absences=None, layers=None, **fields):
        later = Inputs(edges, absences=absences, layers=layers)
        job = (self.network, self.options, self.ranking, self.candidates)
        meaning = "vote" if self.options.method == "paper" else "missing_link"
        return verify(*job, later, Options(**fields), meaning=meaning)

    def after(self, edges=None, traits=None, absences=None, pairs=None, layers=None, **fields):
        later = Inputs(edges, traits, absences, pairs, layers)
        return updated(self.reading, self.options, later, Options(**fields))[0]
