"""The interaction matrix, with observed and predicted cells."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from linkcast.arrays import Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.reading.phrases import counted
from linkcast_app.publishing.dossier import TOP, Dossier
from linkcast_app.publishing.figures.drawing import INK, ORANGE, PALE, SKY, VERMILION, Drawing, sheet
from linkcast_app.publishing.figures.order import node_order
from linkcast_app.publishing.text import shortened

MOST_DRAWN = 600
MOST_NAMED = 60
MOST_NUMBERED = 40
SLATE, MIST, SAND = "#3d4f66", "#9fb0c4", "#e9e2d0"


def matrix(dossier: Dossier) -> Drawing:
    network, count = dossier.network, dossier.predicted_count
    predicted, (key, order) = dossier.best(count), node_order(dossier)
    rows, columns = np.array(network.sources), np.array(network.targets)
    caption = f"Nodes are in order of {order}. "
    if max(len(rows), len(columns)) > MOST_DRAWN:
        rows, columns = _around(network, dossier.best(TOP))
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
    for label, colour, pairs in _kinds_of_cell(dossier, predicted, specks=max(image.shape) > MOST_NAMED):
        if len(pairs):
            image[cells(pairs)[:2]] = to_rgb(colour)
            legend.append(Patch(facecolor=colour, label=label))

    longest = max(image.shape)
    shape = np.clip(len(rows) / len(columns), 0.4, 1)
    figure = sheet(min(7.8, 2.0 + min(5.8 * shape, 0.32 * len(rows))))
    axes = figure.subplots()
    axes.imshow(image, interpolation="none", aspect="equal" if len(rows) == len(columns) else "auto")
    _label(axes, network, rows, columns)
    axes.set(ylabel=dossier.wording.source.role.capitalize(), xlabel=dossier.wording.target.role.capitalize())
    if network.kind == "bipartite" and not dossier.readback.feeding:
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
    expected = dossier.meaning != "vote" and count == round(dossier.links["score"].sum())
    scores = "all the scores" if dossier.links.height == dossier.candidates else "the ranked pairs' scores"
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


def _kinds_of_cell(dossier: Dossier, predicted: Pairs, specks: bool) -> list[tuple[str, str, Pairs]]:
    """A later one paints over an earlier."""
    network = dossier.network
    absences = ("Known absence", SAND, network.absences)
    if not network.layers:
        # Among specks, only the darker colour stands out.
        observed, new = (MIST, VERMILION) if specks else (SLATE, ORANGE)
        return [("Observed", observed, network.links), ("Predicted", new, predicted), absences]
    before = predicted.within(network.links)
    unless = ", not predicted" if dossier.is_forecast else ""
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
