"""A bundle, opened to compute its ranking again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as BadCompression

import numpy as np
import polars as pl

from linkcast.network.storage import load_network
from linkcast.reading import Reading
from linkcast_app.exports import READBACK
from linkcast_app.publishing.provenance import PROVENANCE, Provenance
from linkcast_app.versions import versions
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import Options

PAIR = ["source", "target"]


@dataclass(frozen=True, eq=False)
class Deposit:
    provenance: Provenance
    options: Options
    own: Reading
    links: pl.DataFrame

    @classmethod
    def open(cls, path: Path) -> Deposit:
        try:
            with ZipFile(path) as archive:
                provenance = PROVENANCE.validate_json(archive.read("provenance.json"))
                held = sorted(name for name in archive.namelist() if name.startswith("data/reference-"))
                network, *references = (
                    load_network(archive.read(name)) for name in ("data/network.npz", *held)
                )
                readback = READBACK.validate_json(archive.read("data/readback.json"))
                links = pl.read_parquet(archive.read("data/ranking.parquet"))
        except (BadZipFile, BadCompression, KeyError, ValueError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{path} is not a bundle that this linkcast can open: {error!s:.200}") from None
        own = Reading(replace(network, references=tuple(references)), readback)
        return cls(provenance, Options.parse(provenance.options), own, links)

    def reading(self, others: list[Deposit]) -> Reading:
        """With the networks of the jobs that it learnt from."""
        wanted = self.provenance.origin.references
        given = {other.provenance.origin.job: other.own.network for other in others}
        if lacking := [job for job in wanted if job not in given]:
            raise InputError(
                f"It learnt from job {', '.join(lacking)}. Give each one's bundle as --references."
            )
        references = tuple(given[job] for job in wanted) or self.own.network.references
        return replace(self.own, network=replace(self.own.network, references=references))


def difference(deposit: Deposit, links: pl.DataFrame) -> str | None:
    before = deposit.links
    if links[PAIR].equals(before[PAIR]) and np.allclose(links["score"], before["score"], rtol=1e-9, atol=0):
        return None
    shared = links.head(100).join(before.head(100), on=PAIR).height
    changed = [
        f"{name} was {version} and is {versions().get(name, 'not installed')}"
        for name, version in deposit.provenance.versions.items()
        if versions().get(name) != version
    ]
    return (
        f"The ranking differs in its order or scores. Of the bundle's top {min(100, before.height)}, "
        f"{shared} are still there. {'; '.join(changed) or 'The versions are the same'}."
    )
