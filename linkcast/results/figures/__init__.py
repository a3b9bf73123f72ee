"""The report's figures, as SVG."""

import warnings

from matplotlib import style

from linkcast.results.data import ResultData
from linkcast.results.figures import accuracy, completeness, importances, network
from linkcast.results.figures.drawing import STYLE, Drawing

_DRAWERS = {
    "matrix": network.matrix,
    "accumulation": completeness.accumulation,
    "reasons": importances.contributions,
    "models": accuracy.models,
    "curves": accuracy.curves,
    "reliability": accuracy.reliability,
    "families": importances.families,
    "layers": network.layers,
    "lags": importances.lags,
}


def draw_figures(result: ResultData) -> dict[str, Drawing]:
    """Those that this job has something to show in. Not for threads: matplotlib's style is global."""
    # From the defaults, since a user's own settings might send names through LaTeX.
    with style.context(["default", STYLE]), warnings.catch_warnings():
        # Text stays text in the SVG, so the viewer's fonts supply what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return {name: drawing for name, draw in _DRAWERS.items() if (drawing := draw(result))}
