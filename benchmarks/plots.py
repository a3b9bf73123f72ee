"""Draws the figures of docs/benchmarks.md from the kept results."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from benchmarks.food_webs import reliability
from benchmarks.runner import results

IMAGES = Path(__file__).parents[1] / "docs/images"
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#888888"


def food_webs() -> Figure:
    rows = results("food_webs").filter(method="stack")
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    *areas, scores = figure.subplots(1, 3)
    for axes, area, title, low in zip(areas, ("roc", "pr"), ("ROC-AUC", "PR-AUC"), (0.7, 0), strict=True):
        for held_out, colour, marker, label in (
            (False, ORANGE, "^", "tuned on"),
            (True, BLUE, "o", "held out"),
        ):
            part = rows.filter(held_out=held_out)
            axes.scatter(
                part[f"full_{area}_auc"],
                part[f"full_{area}"],
                12,
                colour,
                marker=marker,
                alpha=0.7,
                label=label,
            )
        axes.plot([low, 1], [low, 1], color=GREY, linewidth=1)
        axes.set(title=f"{title} of each web", xlabel="published", ylabel="linkcast")
        axes.legend(loc="lower right")
    for part, colour, label in (
        (rows, ORANGE, "all webs"),
        (rows.filter(pl.col("held_out")), BLUE, "held out"),
    ):
        scores.plot(*reliability(part)["score", "found"], "o-", color=colour, label=label)
    scores.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    scores.set(title="Reliability", xlabel="score", ylabel="share that were hidden links")
    scores.legend(loc="lower right")
    return figure


if __name__ == "__main__":
    food_webs().savefig(IMAGES / "food-webs.png", dpi=100)
