"""The fields of a submission: the library's options, a name, and the tables."""

from typing import TypeAlias

from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictInt, StrictStr, field_validator

from linkcast.options import Options

NAME_LENGTH = 200

Node: TypeAlias = StrictStr | StrictInt
Value: TypeAlias = StrictStr | StrictBool | StrictInt | StrictFloat | list[StrictStr] | None
Links: TypeAlias = list[tuple[Node, Node] | dict[str, Value]]


class JobOptions(Options):
    name: str | None = Field(None, max_length=NAME_LENGTH, description="A label. By default the file's name.")

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str | None) -> str | None:
        if name and any(character < " " for character in name):
            raise ValueError("a name is one line of text, without control characters")
        return name


class Tables(BaseModel):
    """The tables as JSON. None may be a string, which the library would open as a path on the server."""

    edges: Links | None = Field(None, description="The links. In a food web, the resource comes first.")
    layers: list[Links] | None = Field(
        None, description="In place of `edges`: the links of each time step, oldest first."
    )
    traits: list[dict[str, Value]] | None = Field(
        None, description="One row per node. Nodes without links are kept and scored."
    )
    absences: Links | None = Field(None, description="Pairs known not to be links.")
    pairs: Links | None = Field(None, description="Rank only these pairs.")


TABLE_FIELDS = tuple(Tables.model_fields)
NO_EDGES = "The field 'edges' is required, or else 'layers'. With curl, write -F edges=@links.csv"
