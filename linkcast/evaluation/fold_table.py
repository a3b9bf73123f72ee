"""What a fold hid, by name, so that another method can be tried on the same splits."""

import numpy as np
import polars as pl

from linkcast.arrays import Flags, Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs


def hidden_links(network: Network, hidden: Flags | Indices, tested: Pairs) -> pl.DataFrame:
    """A row for each link, or for each link of each sample. One also seen elsewhere is not tested."""
    records, survey = network.records, network.survey
    amount = records.amount * hidden if hidden.dtype == bool else hidden
    rows = np.flatnonzero(records.is_link & (amount > 0))
    names, pairs = pl.Series(network.names), records.pairs[rows]
    columns = {"source": names.gather(pairs.source), "target": names.gather(pairs.target)}
    if survey.samples:
        columns["sample"] = pl.Series([*survey.samples, None]).gather(records.sample[rows].clip(min=-1))
    table = pl.DataFrame(columns).with_columns(amount=amount[rows] * 1.0, tested=pairs.within(tested))
    table = table.group_by(*columns, maintain_order=True).agg(pl.sum("amount"), pl.first("tested"))
    return table.drop("amount") if survey.amounts == "none" else table
