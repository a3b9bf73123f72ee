"""The `side` column, which places the rows of a trait table in a bipartite network."""

from dataclasses import replace

from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.names import Spelling
from linkcast.reading.nodes.table import NodeTable
from linkcast.reading.numbers import without_missing
from linkcast.reading.phrases import quoted
from linkcast.reading.roles import role_of


def with_sides(nodes: NodeTable, links: NamedPairs, spelling: Spelling) -> NodeTable:
    """Any labels will do, since the linked nodes that carry a label show which side it means."""
    table = nodes.table
    header = [heading.lower() for heading in table.header or ()]
    if nodes.sides is not None or "side" not in header:
        return nodes
    place = header.index("side")
    labels = without_missing(table.columns[place]).str.to_lowercase()
    keys = spelling.keys(nodes.names)
    is_source, is_target = (
        keys.is_in(spelling.keys(end.unique()).implode()) for end in (links.sources, links.targets)
    )
    # A name with a row for each side may be linked on only one of them, so it proves nothing.
    telling = keys.is_unique() & (is_source != is_target)
    meaning: dict[str, str] = {}
    for label in labels.drop_nulls().unique().sort():
        sources, targets = (
            nodes.names.filter(telling & end & (labels == label)) for end in (is_source, is_target)
        )
        if len(sources) and len(targets):
            raise table.fault(
                f"{quoted(sources[0])} and {quoted(targets[0])} both have the side {quoted(label)}, "
                "but the edges put them on opposite sides."
            )
        if len(sources) or len(targets):
            meaning[label] = "source" if len(sources) else "target"
        elif role := role_of(label):
            meaning[label] = role.side
        else:
            message = f"cannot tell which side {quoted(label)} is. Write source or target."
            raise table.fault(message, (labels == label).arg_true()[0])
    return replace(nodes, table=table.without(place), sides=labels.replace(meaning))
