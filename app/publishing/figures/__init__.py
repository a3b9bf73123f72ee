"""The report's figures, as SVG."""

import warnings

from matplotlib import style

from linkcast_app.publishing.dossier import Dossier
from linkcast_app.publishing.figures import accuracy, layers, matrix, weights
from linkcast_app.publishing.figures.drawing import STYLE, Drawing

_DRAWERS = {
    "matrix": matrix.matrix,
    "reasons": weights.reasons,
    "models": accuracy.models,
    "curves": accuracy.curves,
    "reliability": accuracy.reliability,
    "families": weights.families,
    "layers": layers.layers,
    "lags": weights.lags,
}


def draw_figures(dossier: Dossier) -> dict[str, Drawing]:
    """Those that this job has something to show in. Not for threads: matplotlib's style is global."""
    # From the defaults, since a user's own settings might send names through LaTeX.
    with style.context(["default", STYLE]), warnings.catch_warnings():
        # Text stays text in the SVG, so the viewer's fonts supply what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return {name: drawing for name, draw in _DRAWERS.items() if (drawing := draw(dossier))}
