"""A read-back and a result, for reading in a terminal."""

from collections.abc import Iterable

from rich import box
from rich.table import Column, Table

from app.cli.terminal import output, plain, say
from app.schemas import ResultSummary
from linkcast.evaluation.report import Evaluation
from linkcast.reading.readback import Notice, ReadBack

SHOWN_LINKS = 10


def show_readback(readback: ReadBack) -> None:
    say(readback.summary)
    if readback.layers:
        say("Layers: " + ", ".join(f"{layer.label} ({layer.links:,})" for layer in readback.layers) + ".")
    if readback.traits:
        say("Traits: " + ", ".join(f"{trait.name} ({trait.type})" for trait in readback.traits) + ".")
    _show_warnings(readback.warnings)


def show_result(summary: ResultSummary, evaluation: Evaluation) -> None:
    links = _table(_figure("rank"), _name("source"), _name("target"), _figure("score"))
    for link in summary.top_links[:SHOWN_LINKS]:
        links.add_row(str(link.rank), plain(link.source), plain(link.target), f"{link.score:#.3g}")
    say(f"The likeliest missing links, of {summary.candidates:,} candidate pairs", "bold")
    output.print(links)
    if evaluation.models:
        say("How well links hidden on purpose were found again", "bold")
        output.print(_aucs(evaluation))
    say(evaluation.protocol)
    _show_warnings(evaluation.warnings)


def _aucs(evaluation: Evaluation) -> Table:
    table = _table(_name("model"), _figure("ROC-AUC"), _figure("PR-AUC"))
    for prefix, scores in (("", evaluation.models), ("Baseline: ", evaluation.baselines)):
        for score in scores.values():
            table.add_row(plain(prefix + score.label), f"{score.roc_auc:.3f}", f"{score.pr_auc:#.3g}")
    full = evaluation.models["full"]
    table.add_row("Chance", f"{full.roc_auc_chance:.3f}", f"{full.pr_auc_chance:#.3g}")
    return table


def _show_warnings(warnings: Iterable[Notice]) -> None:
    for warning in warnings:
        say(f"Warning: {warning.message}", "yellow")


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD)


def _name(header: str) -> Column:
    # Folded, because two species cut short can look like the same one.
    return Column(header, overflow="fold")


def _figure(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)
