"""The network itself: its matrix of observed and predicted links, and its links layer by layer."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from linkcast.arrays import Floats, Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import NumericTrait
from linkcast.reading.phrases import counted
from linkcast.results.data import TOP, ResultData
from linkcast.results.evidence import wording_of
from linkcast.results.figures.drawing import BLUE, INK, ORANGE, PALE, SKY, VERMILION, Drawing, new_figure
from linkcast.results.text import shortened

MOST_DRAWN = 600
MOST_NAMED = 60
MOST_NUMBERED = 40
SLATE, MIST, SAND = "#3d4f66", "#9fb0c4", "#e9e2d0"
_SIZE = re.compile(r"(?i)(?<![a-z])(body)?(mass|size|length|weight)(?![a-z])|^m$")
STEPS = 500
MOST_LABELS = 20


def matrix(result: ResultData) -> Drawing:
    network, count = result.observed, result.predicted_count
    predicted, (key, order) = result.best(count), node_order(result)
    rows, columns = np.array(network.sources), np.array(network.targets)
    caption = f"Nodes are in order of {order}. "
    if max(len(rows), len(columns)) > MOST_DRAWN:
        rows, columns = _around(network, result.best(TOP))
        caption = (
            "The network is too large to draw, so this shows the nodes of the top pairs and those with most "
            f"links to them. {caption}"
        )
    rows, columns = (nodes[np.argsort(key[nodes], kind="stable")] for nodes in (rows, columns))

    def cells(pairs: Pairs) -> tuple[Indices, Indices, Indices]:
        """Row, column and place in `pairs`, of those that are drawn."""
        row, column = np.full((2, network.size), -1)
        row[rows], column[columns] = np.arange(len(rows)), np.arange(len(columns))
        both = Pairs.join(pairs, pairs.reversed()) if network.kind == "undirected" else pairs
        shown = np.flatnonzero((row[both.source] >= 0) & (column[both.target] >= 0))
        return row[both.source[shown]], column[both.target[shown]], shown % max(len(pairs), 1)

    image, legend = np.ones((len(rows), len(columns), 3)), []
    for label, colour, pairs in _kinds_of_cell(result, predicted, specks=max(image.shape) > MOST_NAMED):
        if len(pairs):
            image[cells(pairs)[:2]] = to_rgb(colour)
            legend.append(Patch(facecolor=colour, label=label))

    longest = max(image.shape)
    shape = np.clip(len(rows) / len(columns), 0.4, 1)
    figure = new_figure(min(7.8, 2.0 + min(5.8 * shape, 0.32 * len(rows))))
    axes = figure.subplots()
    axes.imshow(image, interpolation="none", aspect="equal" if len(rows) == len(columns) else "auto")
    _label(axes, network, rows, columns)
    wording = wording_of(result.network)
    axes.set(ylabel=wording.source.role.capitalize(), xlabel=wording.target.role.capitalize())
    if network.kind == "bipartite" and not result.network.feeding:
        axes.set(ylabel="Source", xlabel="Target")
    figure.legend(handles=legend, loc="outside lower center", ncols=3)

    row, column, place = cells(predicted[:TOP])
    if longest <= MOST_NUMBERED:
        for y, x, rank in zip(row.tolist(), column.tolist(), place + 1, strict=True):
            axes.text(x, y, str(rank), ha="center", va="center_baseline", size=min(9, 210 / longest))
    else:
        axes.scatter(
            column, row, s=max(30, (520 / longest) ** 2), facecolor="none", edgecolor=INK, linewidth=0.7
        )
    expected = result.meaning != "vote" and count == round(result.links["score"].sum())
    scores = "all the scores" if result.links.height == result.candidates else "the ranked pairs' scores"
    why = f"as many as {scores} add up to" if expected else "a number chosen for drawing"
    marks = "Numbers are ranks" if longest <= MOST_NUMBERED else f"Rings mark the top {min(TOP, count)}"
    caption += f"Drawn as predicted: the top {counted(count, 'pair')}, {why}. {marks}."
    return Drawing.of(figure, "Observed and predicted links", caption)


def _around(network: Network, pairs: Pairs) -> tuple[Indices, Indices]:
    """The pairs' sources and targets, each filled up with the nodes that have most links to the other."""
    links = network.links
    if network.kind == "undirected":
        links = Pairs.join(links, links.reversed())

    def filled(pairs: Pairs, links: Pairs) -> Indices:
        ties = np.bincount(links.source[np.isin(links.target, pairs.target)], minlength=network.size)
        ties[pairs.source] = network.size
        most = np.argsort(-ties, kind="stable")[:MOST_NAMED]
        return most[ties[most] > 0]

    return filled(pairs, links), filled(pairs.reversed(), links.reversed())


def _kinds_of_cell(result: ResultData, predicted: Pairs, specks: bool) -> list[tuple[str, str, Pairs]]:
    """A later one paints over an earlier."""
    network = result.observed
    absences = ("Known absence", SAND, network.absences)
    if not network.layers:
        # Among specks, only the darker colour stands out.
        observed, new = (MIST, VERMILION) if specks else (SLATE, ORANGE)
        return [("Observed", observed, network.links), ("Predicted", new, predicted), absences]
    before = predicted.within(network.links)
    unless = ", not predicted" if result.observed.is_forecast else ""
    return [
        ("Only in earlier layers, not predicted", PALE, network.links),
        (f"In the last layer{unless}", SLATE, network.layers[-1].links),
        ("Predicted, seen before", SKY, predicted[before]),
        ("Predicted, never seen", ORANGE, predicted[~before]),
        absences,
    ]


def _label(axes: Axes, network: Network, rows: Indices, columns: Indices) -> None:
    axes.spines[:].set(visible=True, color=PALE)
    axes.tick_params(length=0)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    for axis, nodes, turn, lines in (
        (axes.yaxis, rows, 0, axes.axhline),
        (axes.xaxis, columns, 90, axes.axvline),
    ):
        if len(nodes) > MOST_NAMED:
            axis.set_ticks([])
            continue
        names = [shortened(network.names[node], 26) for node in nodes]
        axis.set_ticks(range(len(nodes)), names, rotation=turn, size=min(8.5, 370 / len(nodes)))
        for edge in range(len(nodes) - 1):
            lines(edge + 0.5, color="#e8ebee", linewidth=0.5, zorder=0.5)


def node_order(result: ResultData) -> tuple[Floats, str]:
    """A key to sort the nodes by, and what it is in words."""
    network = result.observed
    if result.network.feeding and network.kind == "directed" and network.links:
        return trophic_levels(network), "trophic level, lowest first"
    for trait in network.traits:
        if isinstance(trait, NumericTrait) and _SIZE.search(trait.name) and len(np.unique(trait.values)) > 3:
            return trait.values, f"{trait.name}, smallest first"
    if not network.links:
        return np.zeros(network.size), "name"
    degree = np.bincount(np.append(network.links.source, network.links.target), minlength=network.size)
    return -degree.astype(float), "number of links, most first"


def trophic_levels(network: Network) -> Floats:
    """One more than the mean level of a node's resources. A loop that nothing feeds comes out on top."""
    links, levels = network.links, np.ones(network.size)
    resources = np.bincount(links.target, minlength=network.size).clip(min=1)
    for _ in range(STEPS):
        levels, before = 1 + np.bincount(links.target, levels[links.source], network.size) / resources, levels
        if np.abs(levels - before).max() < 1e-6:
            break
    return levels


def layers(result: ResultData) -> Drawing | None:
    if not (series := result.observed.layers):
        return None
    sizes, places = np.array([len(layer.links) for layer in series]), np.arange(len(series))
    _, first = np.unique(np.concatenate([layer.links.keys for layer in series]), return_index=True)
    new = np.bincount(np.repeat(places, sizes)[first], minlength=len(series))

    figure = new_figure(2.9)
    axes = figure.subplots()
    axes.bar(places, sizes - new, color=BLUE, label="Recurring")
    axes.bar(places, new, bottom=sizes - new, color=ORANGE, label="Seen for the first time")
    labelled = places[:: -(-len(series) // MOST_LABELS)]
    labels = [shortened(series[place].label, 24) for place in labelled]
    axes.set_xticks(labelled, labels)
    if max(map(len, labels)) * len(labels) > 80:
        axes.set_xticks(labelled, labels, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlabel="Layer", ylabel="Links", ylim=(0, 1.05 * sizes.max()))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=2)
    return Drawing.of(figure, "Links in each layer", "A link is recurring if it was in any earlier layer.")
