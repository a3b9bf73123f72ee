"""A service's answers, for reading in a terminal."""

from collections.abc import Iterable

from linkcast.explaining.explanation import Explanation
from linkcast.fieldwork.verification import ConfirmedLink, Verification
from linkcast_app import schemas
from linkcast_app.cli.display import (
    SHOWN_LINKS,
    figure_column,
    links_table,
    name_column,
    show_warnings,
    table_of,
)
from linkcast_app.cli.terminal import complain, output, plain, say
from linkcast_client.replies import Batch, PlannedConsumer, RankedLink, SamplingPlan

SHOWN_PARTNERS = 3


def show_explanation(why: Explanation) -> None:
    say(f"{why.source} and {why.target}: rank {why.rank:,}, score {why.score:#.3g}", "bold")
    for fact in why.evidence:
        say(f"- {fact}")
    table = table_of(name_column("family of predictors"), figure_column("adds"))
    table.add_row("(base)", f"{why.base:+.3f}")
    for part in why.contributions:
        table.add_row(plain(part.family), f"{part.value:+.3f}")
    table.add_row("(sum: logit)", f"{why.logit:+.3f}")
    output.print(table)
    say(why.scale)


def show_plan(plan: SamplingPlan, sampled: str) -> None:
    if plan.unit == "pair":
        _show_links(item for item in plan.items if isinstance(item, RankedLink))
    else:
        table = table_of(name_column(sampled), figure_column("expected links"), name_column("likeliest"))
        for item in (item for item in plan.items if isinstance(item, PlannedConsumer)):
            partners = (link.source if link.target == item.consumer else link.target for link in item.likely)
            likeliest = "; ".join(list(partners)[:SHOWN_PARTNERS])
            table.add_row(plain(item.consumer), _figure(item.expected_links), plain(likeliest))
        output.print(table)
    if plan.expected_links is not None:
        say(f"Expected new links: {plan.expected_links:,.1f}", "bold")
    say(plan.basis)
    show_warnings(plan.warnings)


def show_verification(found: Verification) -> None:
    say(found.summary, "bold")
    table = table_of(name_column("measure"), *map(figure_column, ("found", "expected", "chance")))
    for depth, share in found.precision_at.items():
        expected = (found.expected_precision_at or {}).get(depth)
        table.add_row(f"precision in the top {depth}", *map(_figure, (share, expected, found.chance)))
    table.add_row("ROC-AUC", _figure(found.roc_auc), "", _figure(0.5))
    table.add_row("PR-AUC", _figure(found.pr_auc), "", _figure(found.chance))
    if found.checked:
        table.add_row("ROC-AUC among checked pairs", _figure(found.checked.roc_auc), "", _figure(0.5))
    output.print(table)
    if found.confirmed:
        say("The best-ranked of the new links", "bold")
        _show_links(found.confirmed[:SHOWN_LINKS])
    show_warnings(found.warnings)


def show_batch(batch: Batch) -> None:
    table = table_of(*map(name_column, ("network", "status")), *map(figure_column, ("ROC-AUC", "PR-AUC")))
    for network in batch.networks:
        aucs = (network.aucs.get(f"full_{metric}") for metric in ("roc_auc", "pr_auc"))
        table.add_row(plain(network.name), network.status, *map(_figure, aucs))
    output.print(table)
    for note in batch.study.notes if batch.study else ():
        say(note)
    for network in batch.networks:
        if network.error:
            complain(f"{network.name}: {network.error.message}")


def _show_links(links: Iterable[RankedLink | ConfirmedLink]) -> None:
    output.print(links_table([schemas.RankedLink(**vars(link)) for link in links]))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:#.3g}"
