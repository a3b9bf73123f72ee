"""What can be asked of a job that has succeeded."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from linkcast.explaining.explanation import Explanation
from linkcast.fieldwork.verification import Verification
from linkcast_client.forms import Source, Value, form_of
from linkcast_client.paths import batch_path, job_path
from linkcast_client.replies import LinkPage, SamplingPlan, SigningSecret, Webhook
from linkcast_client.session import Session
from linkcast_client.streams import save
from linkcast_schemas.evaluation import Evaluation, Importances

JobFile: TypeAlias = Literal[
    "links.csv",
    "links.parquet",
    "evaluation.csv",
    "importances.csv",
    "plan.csv",
    "report.html",
    "network.graphml",
    "bundle.zip",
]
BatchFile: TypeAlias = Literal["networks.csv", "regressions.csv"]


class Results(Session):
    def links(self, job_id: str, node: str | None = None, limit: int = 100, offset: int = 0) -> LinkPage:
        """A page of the ranking. `node` keeps the pairs that touch it."""
        return self._get(LinkPage, f"{job_path(job_id)}/links", node=node, limit=limit, offset=offset)

    def ranking(self, job_id: str) -> pl.DataFrame:
        """Every kept pair, with names exactly as they were read."""
        return pl.read_parquet(self._bytes("GET", f"{job_path(job_id)}/links.parquet"))

    def evaluation(self, job_id: str) -> Evaluation:
        return self._get(Evaluation, f"{job_path(job_id)}/evaluation")

    def importances(self, job_id: str) -> Importances:
        return self._get(Importances, f"{job_path(job_id)}/importances")

    def explain(self, job_id: str, source: str, target: str) -> Explanation:
        return self._get(Explanation, f"{job_path(job_id)}/explain", source=source, target=target)

    def plan(
        self,
        job_id: str,
        budget: int = 20,
        unit: Literal["pair", "consumer"] = "pair",
        side: Literal["target", "source"] = "target",
        new_only: bool = False,
    ) -> SamplingPlan:
        """What to sample next."""
        path = f"{job_path(job_id)}/plan"
        return self._get(SamplingPlan, path, budget=budget, unit=unit, side=side, new_only=new_only)

    def verify(
        self,
        job_id: str,
        edges: Source | None = None,
        *,
        layers: Sequence[Source] | None = None,
        absences: Source | None = None,
        **fields: Value,
    ) -> Verification:
        """How the ranking did against what was since observed. `fields` say how to read the files."""
        form = form_of({"edges": edges, "layers": layers, "absences": absences}, fields)
        return self._ask(Verification, "POST", f"{job_path(job_id)}/verify", files=form)

    def download(self, job_id: str, name: JobFile, to: str | os.PathLike[str], **query: str | int) -> Path:
        """Write the file `to`, whole or not at all."""
        path = f"{job_path(job_id)}/{name}"
        return self._connection.call(partial(save, path=Path(to)), "GET", path, params=query)

    def download_from_batch(self, batch_id: str, name: BatchFile, to: str | os.PathLike[str]) -> Path:
        return self._connection.call(partial(save, path=Path(to)), "GET", f"{batch_path(batch_id)}/{name}")

    def webhook(self, job_id: str) -> Webhook:
        """Whether the job's `webhook_url` has been told, and if not, why."""
        return self._get(Webhook, f"{job_path(job_id)}/webhook")

    def webhook_secret(self, reset: bool = False) -> str:
        """The secret that signs this key's webhooks. `reset` ends the old one first."""
        if reset:
            self._delete("/webhook-secret")
        return self._get(SigningSecret, "/webhook-secret").secret
