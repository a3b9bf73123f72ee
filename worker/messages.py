"""What passes between a slot and its child, besides `Progress`, `Failure` and `PackedResult`."""

from dataclasses import dataclass

from linkcast_schemas.options import Options
from linkcast_schemas.readback import ReadBack


@dataclass(frozen=True)
class Ready:
    """Sent once, when the child is warm."""


@dataclass(frozen=True)
class Task:
    job_id: str
    network: bytes
    readback: ReadBack
    options: Options
    cores: int
    memory_mb: int
    references: tuple[bytes, ...]
    in_batch: bool
