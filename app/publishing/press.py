"""Processes that draw documents, so that neither the event loop nor the readers of uploads wait for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkcast_app.child import ChildDied
from linkcast_app.child_pool import ChildPool, Overran
from linkcast_app.settings import Settings
from linkcast_app.store.results import StoredJob

Document: TypeAlias = Literal["report.html", "bundle.zip", "network.graphml"]


@dataclass(frozen=True)
class Order:
    document: Document
    job: StoredJob
    predicted: int | None = None


class NotDrawn(Exception):
    pass


class Press(ChildPool):
    def __init__(self, settings: Settings) -> None:
        super().__init__("linkcast_app.publishing.printer", settings, ahead=False)

    async def draw(self, order: Callable[[], Order]) -> bytes:
        try:
            document = await self.answer(order)
        except (ChildDied, Overran) as error:
            raise NotDrawn("The process that draws documents died, or passed a limit") from error
        if not isinstance(document, bytes):
            raise NotDrawn("Drawing a document failed; the log has the cause")
        return document
