"""The processes that read uploads."""

from typing import TypeVar

from linkcast_app.child import ChildDied
from linkcast_app.child_pool import ChildPool, Overran
from linkcast_app.outbound.fields import Addressed
from linkcast_app.schemas import PredictorList
from linkcast_app.settings import Settings
from linkcast_app.submission.messages import JsonBody, ListPredictors, Request, Summarise, TakeAddresses
from linkcast_schemas.errors import InputError

Answer = TypeVar("Answer")

UNREADABLE = (
    "The input could not be read, for a reason that linkcast does not recognise. "
    "Save it as a plain CSV file and try again. The service's log has the details."
)


def failure_of(request: Request, reason: str) -> Exception:
    """Only a request that brings input can be told to change it."""
    return RuntimeError(reason) if isinstance(request, ListPredictors | Summarise) else InputError(reason)


class ReaderPool(ChildPool):
    def __init__(self, settings: Settings) -> None:
        super().__init__("linkcast_app.submission.reader", settings, ahead=True)

    async def ask(self, request: Request, *expected: type[Answer]) -> Answer:
        try:
            answer = await self.answer(lambda: request)
        except ChildDied:
            raise failure_of(request, UNREADABLE) from None
        except Overran as limit:
            reason = f"Reading the input took more than this service's {limit}. Send a smaller file."
            raise failure_of(request, reason) from None
        if isinstance(answer, Exception):
            raise answer
        assert isinstance(answer, expected)
        return answer

    async def addresses(self, body: JsonBody) -> Addressed:
        return await self.ask(TakeAddresses(body), Addressed)

    async def predictors(self) -> PredictorList:
        return await self.ask(ListPredictors(), PredictorList)
