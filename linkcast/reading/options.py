"""The options that say how input is read."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from linkcast.network import Kind
from linkcast.reading.limits import MOST_LAYERS

Period: TypeAlias = Literal["hour", "day", "week", "month", "quarter", "season", "year"]
Texts: TypeAlias = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
]


class ReadingOptions(BaseModel):
    # A column, a sheet or a node may be called 2019.
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    kind: Kind | None = Field(None, description="The kind of network. Worked out from the file if left out.")
    source_column: Texts = Field(
        (), description="The heading or number of the resource's column. Repeat it to join columns."
    )
    target_column: Texts = Field(
        (), description="The heading or number of the consumer's column. Repeat it to join columns."
    )
    weight_column: str | None = Field(
        None, description="The column in which zero or no means not observed, or `none`."
    )
    node_column: Texts = Field(
        (), description="The column of the trait table that names the nodes. Repeat it to join columns."
    )
    trait_columns: Texts = Field((), description="Use these traits and no others, or `none`. Repeatable.")
    sheet: str | None = Field(None, description="The sheet of a workbook that holds the network.")
    traits_sheet: str | None = Field(None, description="The sheet of a workbook that holds the traits.")
    rows: Literal["source", "target"] | None = Field(
        None, description="What the rows of a matrix are. Sources (resources) if left out."
    )
    where: Texts = Field((), description="COLUMN=VALUE keeps only the matching rows. Repeatable.")
    ignore: Texts = Field((), description="A node, or a margin of a matrix, to leave out. Repeatable.")
    missing: Texts = Field((), description="Another way in which a missing value is written. Repeatable.")
    encoding: str | None = Field(None, description="Of text files that are not UTF-8, UTF-16 or Western.")
    time_column: Texts = Field(
        (), description="The column of times or layer labels. Repeat it to join year, month and day."
    )
    period: Period | None = Field(None, description="Make one layer of each calendar period.")
    layer_count: int | None = Field(
        None, ge=2, le=MOST_LAYERS, description="Make this many layers of about equal numbers of events."
    )
    date_order: Literal["day_first", "month_first", "year_first"] | None = Field(
        None, description="How to read a date such as 01/02/03, where the file does not show it."
    )
    layer_order: Texts = Field((), description="The layers' labels, oldest first. Repeat it for each.")
    predict: Literal["next", "last", "pooled"] | None = Field(
        None,
        description="`next`: the layer after the last. `last`: what is missing from the last. "
        "`pooled`: ignore time. With layers `next`, otherwise `pooled`.",
    )
