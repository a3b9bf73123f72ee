"""The report: one HTML file that needs nothing else."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from linkcast.results.data import TOP, ResultData
from linkcast.results.explanations import Explainer
from linkcast.results.figures.drawing import Drawing
from linkcast.results.methods_text import citations, methods_paragraph
from linkcast.results.text import figure, percent, printable
from linkcast.results.verdict import verdict

_TEMPLATES = Environment(
    loader=PackageLoader("linkcast.results"),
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


def report_html(result: ResultData, figures: dict[str, Drawing]) -> bytes:
    explainer = Explainer(result.observed, result.network, result.options)
    top = result.links.head(TOP).to_dicts()
    page = _TEMPLATES.get_template("report.html").render(
        result=result,
        figures=figures,
        verdict=verdict(result),
        top=[explainer.explain(link, result.contributions.slice(k, 1)) for k, link in enumerate(top)],
        methods=methods_paragraph(result),
        citations=citations(result),
        options=result.options.model_dump(exclude_defaults=True),
    )
    return printable(page).encode()
