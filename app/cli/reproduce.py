"""`linkcast reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from linkcast_app.cli.terminal import complain, progress_bar, say


def reproduce(
    bundle: Annotated[Path, typer.Argument(help="A job's bundle.zip.")],
    references: Annotated[
        list[Path] | None,
        typer.Option(help="The bundle of a job that it learnt from. Repeatable.", metavar="FILE"),
    ] = None,
) -> None:
    """Compute a bundle's ranking afresh, and compare the two."""
    from linkcast.analysis import analyse
    from linkcast_app.publishing.reproducing import Deposit, difference

    deposit = Deposit.open(bundle)
    reading = deposit.reading([Deposit.open(path) for path in references or ()])
    with progress_bar() as progress:
        # The evaluation has no part in the ranking.
        links = analyse(reading, deposit.options.model_copy(update={"folds": 0}), progress).links
    if fault := difference(deposit, links):
        complain(fault)
        raise typer.Exit(1)
    say(f"The ranking is the same: {links.height:,} pairs in the same order, with the same scores.")
