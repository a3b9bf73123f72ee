"""A temporal network's links, layer by layer."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from linkcast_app.publishing.dossier import Dossier
from linkcast_app.publishing.figures.drawing import BLUE, ORANGE, Drawing, sheet
from linkcast_app.publishing.text import shortened

MOST_LABELS = 20


def layers(dossier: Dossier) -> Drawing | None:
    if not (series := dossier.network.layers):
        return None
    sizes, places = np.array([len(layer.links) for layer in series]), np.arange(len(series))
    _, first = np.unique(np.concatenate([layer.links.keys for layer in series]), return_index=True)
    new = np.bincount(np.repeat(places, sizes)[first], minlength=len(series))

    figure = sheet(2.9)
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
