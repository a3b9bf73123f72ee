"""What `POST /inspect` and `linkcast inspect` say of a reading."""

import re
from dataclasses import replace

import polars as pl

from linkcast.feasibility import require_learnable
from linkcast.network import Network
from linkcast.reading import ReadBack, Reading
from linkcast_app.exports import as_csv
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice


def inspected(reading: Reading, options: Options) -> ReadBack:
    """The read-back, with a warning where a job would be refused."""
    try:
        require_learnable(reading.network, options)
    except InputError as error:
        refusal = Notice("not_learnable", f"A job would be refused. {error}")
        return replace(reading.readback, warnings=(refusal, *reading.readback.warnings))
    return reading.readback


def links_as_csv(network: Network) -> bytes:
    names, links = pl.Series(network.names), network.links
    table = pl.DataFrame({"source": names.gather(links.source), "target": names.gather(links.target)})
    # Without quotes, such a row would be read back as a comment.
    return re.sub(rb"(?m)^((?:[#%`]|[|+ :]*[-=]{3})[^,]*),", rb'"\1",', as_csv(table))
