"""The few figures of each job that its batch needs, kept apart so that the batch is cheap to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from pydantic import TypeAdapter

from linkcast.result import Result
from linkcast.study.report import NetworkProperties, Observation, Study
from linkcast_app.store.results import PackedResult
from linkcast_app.store.tables import Base, ProfileRow

PROPERTIES = TypeAdapter(NetworkProperties)
STUDY = TypeAdapter(Study)


@dataclass(frozen=True)
class ProfiledResult(PackedResult):
    properties: NetworkProperties
    figures: Observation

    @classmethod
    def with_properties(cls, result: Result, properties: NetworkProperties) -> Self:
        return cls(**vars(PackedResult.of(result)), properties=properties, figures=Observation.of(result, {}))

    def rows(self, job_id: str) -> Iterator[Base]:
        yield from super().rows(job_id)
        yield ProfileRow(
            job_id=job_id,
            properties=PROPERTIES.dump_python(self.properties, mode="json"),
            aucs=self.figures.aucs,
            importances=self.figures.importances,
            families=self.figures.families,
        )
