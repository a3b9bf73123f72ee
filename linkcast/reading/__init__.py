"""Files, dataframes and graphs in; a network and its read-back out."""

from linkcast.reading.assembly import Reading
from linkcast.reading.groups import read_groups
from linkcast.reading.inputs import File, Inputs, Source
from linkcast.reading.reader import read, with_references
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import ReadBack

__all__ = [
    "File",
    "Inputs",
    "ReadBack",
    "Reading",
    "ReadingOptions",
    "Source",
    "read",
    "read_groups",
    "with_references",
]
