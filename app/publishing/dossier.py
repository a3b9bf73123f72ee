"""All that is known of a finished job, whether the service or the command line ran it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import polars as pl

from linkcast.contributions import Contributions, Meaning
from linkcast.explaining.explanation import Explainer, Explanation
from linkcast.explaining.wording import Wording, wording_of
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.result import Result
from linkcast_app.store.results import EXPLAINED
from linkcast_app.submission.messages import Upload
from linkcast_app.versions import versions
from linkcast_schemas.evaluation import Evaluation, Importances, ModelScore
from linkcast_schemas.options import Options
from linkcast_schemas.readback import ReadBack

TOP = 20
MOST_PREDICTED = 50_000


@dataclass(frozen=True)
class Origin:
    """Ids of jobs and of a batch. The command line has none."""

    job: str | None = None
    after: str | None = None
    batch: str | None = None
    references: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dossier:
    name: str
    options: Options
    readback: ReadBack
    network: Network
    links: pl.DataFrame
    reasons: Contributions
    """Of the first `EXPLAINED` pairs."""
    candidates: int
    evaluation: Evaluation
    importances: Importances
    versions: dict[str, str]
    finished_at: datetime
    uploads: tuple[Upload, ...]
    origin: Origin

    @classmethod
    def of(cls, result: Result, name: str, uploads: tuple[Upload, ...]) -> Self:
        return cls(
            name=name,
            options=result.options,
            readback=result.network,
            network=result.observed,
            links=result.links,
            reasons=result.reasons.slice(0, EXPLAINED),
            candidates=result.candidates,
            evaluation=result.evaluation,
            importances=result.importances,
            versions=versions(),
            finished_at=datetime.now(UTC),
            uploads=uploads,
            origin=Origin(),
        )

    @property
    def full(self) -> ModelScore | None:
        return self.evaluation.models.get("full")

    @property
    def meaning(self) -> Meaning:
        return self.reasons.scale.meaning

    @property
    def wording(self) -> Wording:
        return wording_of(self.readback)

    @property
    def is_forecast(self) -> bool:
        return bool(self.network.layers) and self.options.predict != "last"

    @property
    def is_species_list(self) -> bool:
        return self.meaning == "link" and not self.network.layers

    @property
    def reference_count(self) -> int:
        return len(self.origin.references or self.network.references)

    @property
    def predicted_count(self) -> int:
        """How many pairs to draw as links: as many as the scores expect. Votes expect nothing."""
        latest = self.network.layers[-1].links if self.network.layers else self.network.links
        if self.meaning == "vote":
            count = len(latest) / (1 if self.is_forecast else 4)
        else:
            count = float(self.links["score"].sum())
        return min(max(round(count), 1), MOST_PREDICTED, self.links.height)

    def best(self, count: int) -> Pairs:
        network, links = self.network, self.links.head(count)
        source, target = (
            links[end].replace_strict(network.names[side.start : side.stop], side, return_dtype=pl.Int64)
            for end, side in (("source", network.sources), ("target", network.targets))
        )
        return Pairs.of(source.to_numpy(), target.to_numpy())

    def explained(self) -> list[Explanation]:
        explainer = Explainer(self.network, self.readback, self.options)
        top = self.links.head(TOP).to_dicts()
        return [explainer.explain(link, self.reasons.slice(place, 1)) for place, link in enumerate(top)]
