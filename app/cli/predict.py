"""`linkcast predict`."""

from typing import Any

from linkcast.reading import read, with_references
from linkcast_app.cli.flags import (
    Absences,
    Edges,
    Layers,
    Out,
    References,
    Requested,
    Traits,
    inputs_from,
    only,
    options_from,
    references_from,
    with_option_flags,
)
from linkcast_app.cli.terminal import progress_bar, say


@with_option_flags
def predict(
    edges: Edges = None,
    layers: Layers = None,
    traits: Traits = None,
    absences: Absences = None,
    pairs: Requested = None,
    reference: References = None,
    out: Out = None,
    **flags: Any,
) -> None:
    """Rank a network's missing or next links. Needs no server."""
    from linkcast.feasibility import require_learnable
    from linkcast_app.cli.display import show_readback, show_result
    from linkcast_app.cli.result_folder import prepare_folder, write_results
    from linkcast_app.schemas import ResultSummary

    options, folder = options_from(flags), only("out", out)
    inputs, references = inputs_from(edges, layers, traits, absences, pairs), references_from(reference)
    reading = with_references(read(inputs, options), references)
    show_readback(reading.readback)
    require_learnable(reading.network, options)
    uploads = prepare_folder(folder, inputs, references) if folder else ()
    say()
    with progress_bar() as progress:
        from linkcast.analysis import analyse

        result = analyse(reading, options, progress)
    # Files first, so that a closed pipe (`| head`) cannot cost the results.
    if folder:
        write_results(folder, result, uploads)
    forecast = bool(reading.network.layers) and options.predict != "last"
    show_result(ResultSummary.of(result), result.evaluation, forecast=forecast)
    say(
        f"The results are in {folder}. Start with report.html."
        if folder
        else "Add --out DIR to save the whole ranking and the reports."
    )
