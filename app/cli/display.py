"""A read-back and a result, for reading in a terminal."""

from collections.abc import Iterable, Mapping

from rich import box
from rich.table import Column, Table

from linkcast.reading.phrases import counted
from linkcast_app.cli.terminal import output, plain, say
from linkcast_app.schemas import RankedLink, ResultSummary
from linkcast_schemas.evaluation import Evaluation, ModelScore, SubsetScore
from linkcast_schemas.readback import Notice, ReadBack

SHOWN_LINKS = 10


def show_readback(readback: ReadBack) -> None:
    say(readback.summary)
    if readback.layers:
        say("Layers: " + ", ".join(f"{layer.label} ({layer.links:,})" for layer in readback.layers) + ".")
    if readback.traits:
        say("Traits: " + ", ".join(f"{trait.name} ({trait.type})" for trait in readback.traits) + ".")
    show_warnings(readback.warnings)


def show_result(summary: ResultSummary, evaluation: Evaluation, *, forecast: bool = False) -> None:
    what = "links of the next layer" if forecast else "missing links"
    say(f"The likeliest {what}, of {summary.candidates:,} candidate pairs", "bold")
    output.print(links_table(summary.top_links[:SHOWN_LINKS]))
    if full := evaluation.models.get("full"):
        scores = {score.label: score for score in evaluation.models.values()}
        scores |= {f"Baseline: {score.label}": score for score in evaluation.baselines.values()}
        test = "the last layer was forecast" if forecast else "links hidden on purpose were found again"
        say(f"How well {test}", "bold")
        output.print(_aucs(scores, full.pr_auc_chance))
        _show_subset("recurring", "linked before", {k: score.recurring_links for k, score in scores.items()})
        _show_subset("new", "never linked before", {k: score.new_links for k, score in scores.items()})
    say(evaluation.protocol)
    if evaluation.newcomer_links:
        say(f"{counted(evaluation.newcomer_links, 'link')} went untested: a node had no link to learn from.")
    show_warnings(evaluation.warnings)


def links_table(links: list[RankedLink]) -> Table:
    table = table_of(figure_column("rank"), *map(name_column, ("source", "target")), figure_column("score"))
    if any(link.seen_before is not None for link in links):
        table.add_column("seen before")
    for link in links:
        seen = [] if link.seen_before is None else ["yes" if link.seen_before else "no"]
        table.add_row(str(link.rank), plain(link.source), plain(link.target), f"{link.score:#.3g}", *seen)
    return table


def _show_subset(kind: str, pairs: str, scores: Mapping[str, SubsetScore | None]) -> None:
    """Recurring links are easy to foresee, so the AUC of all links says little of the new ones."""
    measured = {label: score for label, score in scores.items() if score and score.roc_auc is not None}
    if full := next(iter(measured.values()), None):
        say(f"Only {kind} links, among the pairs {pairs}", "bold")
        output.print(_aucs(measured, full.pr_auc_chance))


def _aucs(scores: Mapping[str, ModelScore | SubsetScore], pr_auc_chance: float | None) -> Table:
    table = table_of(name_column("model"), figure_column("ROC-AUC"), figure_column("PR-AUC"))
    for label, score in scores.items():
        table.add_row(plain(label), f"{score.roc_auc:.3f}", f"{score.pr_auc:#.3g}")
    table.add_row("Chance", "0.500", f"{pr_auc_chance:#.3g}")
    return table


def show_warnings(warnings: Iterable[Notice]) -> None:
    for warning in warnings:
        say(f"Warning: {warning.message}", "yellow")


def table_of(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD)


def name_column(header: str) -> Column:
    # Folded, because two species cut short can look like the same one.
    return Column(header, overflow="fold")


def figure_column(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)
