"""Which layer each later row belongs to."""

import re
from collections.abc import Sequence

import numpy as np

from linkcast.arrays import Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.reading import ReadingOptions
from linkcast.reading.limits import require_within
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.time.layers import MOST_AS_THEY_STAND, layer_rows
from linkcast_schemas.options import MOST_LAYERS
from linkcast_schemas.readback import Notice

NEARLY_ALL = 0.9
FEW_LINKS = 5


def place_in_layers(
    links: NamedPairs,
    pairs: Pairs,
    files: Sequence[str],
    network: Network,
    predicted: int,
    options: ReadingOptions,
    notices: list[Notice],
) -> tuple[list[str], Indices]:
    """The label of every layer, old and new, and the layer of each row. `pairs` are the rows' links."""
    labels = [layer.label for layer in network.layers]
    if files:
        layer_of = len(labels) + links.rows["layer"].to_numpy()
        for label in files:
            labels.append(_unused(labels) if label in labels or label.isdecimal() else label)
    elif "time" in links.rows.columns:
        layer_of = _by_time(links, labels, options, notices)
    else:
        layer_of = np.full(len(links.rows), predicted)
        labels += [_unused(labels)] if predicted == len(labels) and len(pairs) else []
    if not files and len(pairs) and layer_of[links.observed.to_numpy()].min() >= predicted:
        _refuse_history(links, pairs, network)
    require_within("layers", len(labels), MOST_LAYERS, "layers")
    if added := labels[len(network.layers) :]:
        message = (
            f"{links.label}: took {listed(added)} to follow the layer {quoted(network.layers[-1].label)}."
        )
        notices.append(Notice("layers_added", message))
    return labels, layer_of


def _by_time(links: NamedPairs, labels: list[str], options: ReadingOptions, notices: list[Notice]) -> Indices:
    """Adds the labels that are new to `labels`."""
    times = links.rows["time"].n_unique()
    if times > MOST_AS_THEY_STAND and not (options.period or options.layer_count):
        # Cut into equal parts, these times would no longer match the job's layers.
        options = options.model_copy(update={"layer_count": times})
    layering = layer_rows(links.rows, links.time_heading, options, notices)
    last = labels[-1]
    added = [label for label in layering.labels if label not in labels]
    labels += added
    places = np.array([labels.index(label) for label in layering.labels])
    early = [layering.labels[place] for place in np.flatnonzero(np.diff(places) < 0)]
    if early := early or [label for label in added if _plainly_before(label, last)]:
        raise links.table.fault(
            f"its layer {quoted(early[0])} does not fit the order of the job's layers, which end at "
            f"{quoted(last)}. Send the whole network as a new job or, if it does follow, send it as layers."
        )
    layer_of: Indices = places[layering.layer_of]
    return layer_of


def _plainly_before(label: str, other: str) -> bool:
    """Only whole numbers, and labels that start with a year, show their order by themselves."""
    for pattern in ("[0-9]+$", "[0-9]{4}([-/][0-9]{2})*(?![0-9])"):
        if (one := re.match(pattern, label)) and (two := re.match(pattern, other)):
            parts = ([int(part) for part in re.split("[-/]", each[0])] for each in (one, two))
            return next((a < b for a, b in zip(*parts, strict=False) if a != b), False)
    return False


def _refuse_history(links: NamedPairs, pairs: Pairs, network: Network) -> None:
    """Every link ever seen, taken for one season's, would flatter a ranking and mislead the next."""
    past = network.links.without(network.layers[-1].links)
    shares = (known.within(pairs).mean() for known in (past, network.links))
    if len(past) >= FEW_LINKS and min(shares) >= NEARLY_ALL:
        raise links.table.fault(
            "it holds nearly every link of every earlier layer, so it looks like the whole network, but no "
            "times tie its rows to the job's layers. Send only the new rows, or name the time_column. "
            "If it is one new layer, send it as layers."
        )


def _unused(labels: list[str]) -> str:
    numbers = range(len(labels) + 1, 2 * len(labels) + 2)
    return next(str(number) for number in numbers if str(number) not in labels)
