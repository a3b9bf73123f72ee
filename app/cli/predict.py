"""`linkcast predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.flags import only, options_from, with_option_flags
from app.cli.terminal import progress_bar, say
from linkcast.reading import Inputs, read


def _file(description: str) -> Any:
    return typer.Option(help=description, metavar="FILE")


@with_option_flags
def predict(
    edges: Annotated[Path, typer.Argument(help="The network, such as links.csv.")],
    traits: Annotated[list[Path] | None, _file("A table with one row per node.")] = None,
    absences: Annotated[list[Path] | None, _file("Pairs known not to be links.")] = None,
    pairs: Annotated[list[Path] | None, _file("Rank only these pairs.")] = None,
    out: Annotated[list[Path] | None, typer.Option(help="A folder for the results.", metavar="DIR")] = None,
    **flags: Any,
) -> None:
    """Rank the missing links of a network, without a server."""
    from app.cli.display import show_readback, show_result
    from app.cli.result_folder import prepare_folder, write_results
    from app.schemas import ResultSummary
    from linkcast.feasibility import require_learnable

    options, folder = options_from(flags), only("out", out)
    files = (edges, only("traits", traits), only("absences", absences), only("pairs", pairs))
    reading = read(Inputs(*files), options)
    show_readback(reading.readback)
    require_learnable(reading.network, options)
    if folder:
        prepare_folder(folder, [file for file in files if file])
    say()
    with progress_bar() as progress:
        from linkcast.analysis import analyse

        result = analyse(reading, options, progress)
    # Files first, so that a closed pipe (`| head`) cannot cost the results.
    if folder:
        write_results(folder, result, options)
    show_result(ResultSummary.of(result), result.evaluation)
    say(
        f"The results are in {folder}"
        if folder
        else "Add --out DIR to save the whole ranking and the reports."
    )
