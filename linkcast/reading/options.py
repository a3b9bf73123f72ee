"""The options that say how input is read."""

from pydantic import BaseModel, ConfigDict, Field

from linkcast.network import Kind


class ReadingOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind | None = Field(None, description="The kind of network. Worked out from the file if left out.")
