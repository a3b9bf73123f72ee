"""The report: one HTML file that needs nothing else."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from linkcast_app.publishing.dossier import Dossier
from linkcast_app.publishing.figures.drawing import Drawing
from linkcast_app.publishing.methods import citations, methods
from linkcast_app.publishing.text import figure, percent, printable
from linkcast_app.publishing.verdict import verdict

_TEMPLATES = Environment(
    loader=PackageLoader("linkcast_app.publishing"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "figure": figure,
    "percent": percent,
    "count": "{:,}".format,
    "base64": lambda content: b64encode(content).decode(),
}


def report_html(dossier: Dossier, figures: dict[str, Drawing]) -> bytes:
    page = _TEMPLATES.get_template("report.html").render(
        job=dossier,
        figures=figures,
        verdict=verdict(dossier),
        top=dossier.explained(),
        methods=methods(dossier),
        citations=citations(dossier),
        options=dossier.options.model_dump(exclude_defaults=True),
    )
    return printable(page).encode()
