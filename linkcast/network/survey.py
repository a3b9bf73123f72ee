"""What a network's records say of how it was sampled."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkcast_schemas.options import Amounts, End
from linkcast_schemas.readback import SamplingUnit

Clock: TypeAlias = Literal["dates", "numbers", "labels"]


@dataclass(frozen=True)
class Survey:
    """It is settled on all the records, and so is the same for any part of them."""

    amounts: Amounts = "none"
    unit: SamplingUnit | None = None
    """What a link's sightings are counted in. None if the records do not tell how often each was seen."""
    samples: tuple[str, ...] = ()
    """The names that the records' samples are numbered by."""
    effort_of: End = "target"
    """In a directed network, whether effort on a node shows the links that end at it or start from it."""
    effort_assumed: bool = False
    """Some of it was worked out from the records. It would tell of hidden ones, so no predictor sees it."""
    by_genus: bool = False
    """The first word of a name is its genus."""
    clock: Clock | None = None
    """What the records' times are: seconds since 1970, the file's own numbers, or the order of its labels."""
