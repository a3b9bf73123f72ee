"""How a survey's links accumulate."""

import numpy as np

from linkcast.results.data import ResultData
from linkcast.results.figures.drawing import BLUE, GREY, Drawing, new_figure


def accumulation(result: ResultData) -> Drawing | None:
    if not (survey := result.completeness):
        return None
    size, links = np.array([(point.size, point.links) for point in survey.curve]).T
    figure = new_figure(3.1)
    axes = figure.subplots()
    axes.plot(size[size <= survey.size], links[size <= survey.size], color=BLUE, label="With less sampling")
    axes.plot(size[size >= survey.size], links[size >= survey.size], "--", color=BLUE, label="With more")
    axes.plot(survey.size, survey.links, "o", color=BLUE, label="This survey")
    axes.axhline(survey.links + survey.unseen_links, color=GREY, linestyle=":", label="Real links, at least")
    axes.set(xlabel="Samples" if survey.unit == "samples" else "Observations", ylabel="Links")
    axes.set(xlim=(0, size[-1]), ylim=(0, None))
    axes.grid()
    axes.legend(loc="lower right")
    caption = (
        "The links that a smaller survey would have found on average, and those expected from one up to "
        f"twice as large, with those of {result.network.words.node.many} not yet seen. "
        "While the curve climbs, much is unseen."
    )
    return Drawing.of(figure, "Accumulation of links", caption)
