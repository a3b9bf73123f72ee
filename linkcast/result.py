"""What a run of linkcast gives."""

from dataclasses import dataclass

import polars as pl

from linkcast.contributions import Contributions
from linkcast.explaining.explanation import Explainer, Explanation
from linkcast.network import Network
from linkcast_schemas.evaluation import Evaluation, Importances
from linkcast_schemas.options import Options
from linkcast_schemas.readback import ReadBack


@dataclass(frozen=True, eq=False)
class Result:
    network: ReadBack
    links: pl.DataFrame
    """`rank`, `source`, `target` and `score` of the kept pairs, best first."""
    candidates: int
    evaluation: Evaluation
    importances: Importances
    learner: bytes
    """The learner that made the ranking; `linkcast.stacking.stored.load_learner` reads it."""
    reasons: Contributions
    observed: Network
    options: Options

    def explain(self, source: str, target: str) -> Explanation:
        """Why a pair ranks where it does. One that is not ranked raises `InputError`, with the cause."""
        explainer = Explainer(self.observed, self.network, self.options)
        source, target = explainer.as_ranked(source, target)
        for link in self.links.filter(source=source, target=target).to_dicts():
            return explainer.explain(link, self.reasons.slice(link["rank"] - 1, 1))
        raise explainer.not_ranked(source, target, self.links.height)
