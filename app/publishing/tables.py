"""The bundle's tidy tables: one observation a row, and nothing that a user wrote in a heading."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait
from linkcast_app.exports import evaluation_table, importances_table
from linkcast_app.publishing.dossier import Dossier

SCORES = {
    "missing_link": "score is the chance of a real link, given missing_fraction.",
    "link": "score is the chance of a link.",
    "vote": "score is the forest's vote, and not a probability.",
}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    rows: pl.DataFrame


def tables(dossier: Dossier) -> list[Table]:
    """Those that have rows."""
    network, evaluation, importances = dossier.network, dossier.evaluation, dossier.importances
    scores = evaluation.models | evaluation.baselines
    curves = [
        {"model": name, "curve": kind, "x": x, "y": y}
        for name, score in scores.items()
        for kind, curve in (("roc", score.roc_curve), ("pr", score.pr_curve))
        for x, y in zip(curve.x, curve.y, strict=True)
    ]
    bins = [{"model": name, **vars(each)} for name, score in scores.items() for each in score.reliability]
    every = [
        Table("ranking", f"Every kept pair, best first. {SCORES[dossier.meaning]}", dossier.links),
        Table("contributions", "For the leading pairs: the terms that add up to the logit.", _terms(dossier)),
        Table("nodes", "The nodes, as read.", _nodes(network)),
        Table("links", "The observed links, as read.", _links(network)),
        Table("absences", "The pairs known not to be links.", _named(network, network.absences)),
        Table("traits", "The nodes' numeric and categorical traits, as read.", _traits(network)),
        Table("evaluation", "Each fold of each model and baseline.", evaluation_table(evaluation)),
        Table(
            "curves",
            "Mean curves. roc: true against false positive rate. pr: precision against recall.",
            pl.DataFrame(curves),
        ),
        Table("reliability", "Held-out pairs by score: the share found to be links.", pl.DataFrame(bins)),
        Table("importances", f"By predictor. {importances.measure}", importances_table(importances)),
        Table("families", "Importances by family of predictors.", pl.DataFrame(importances.families)),
        Table("lags", "Importances by lag.", pl.DataFrame(importances.lags)),
    ]
    return [table for table in every if table.rows.height]


def trait_columns(network: Network) -> Iterator[tuple[str, pl.Series]]:
    """A taxonomy is left out, since only the numbers of its taxa are kept."""
    for trait in network.traits:
        if isinstance(trait, NumericTrait):
            yield trait.name, pl.Series(trait.values, dtype=pl.Float64).fill_nan(None)
        elif isinstance(trait, CategoricalTrait):
            held = ("; ".join(compress(trait.categories, row)) or None for row in trait.members.tolist())
            yield trait.name, pl.Series(held, dtype=pl.String)


def _terms(dossier: Dossier) -> pl.DataFrame:
    scale, parts = dossier.reasons.scale, dossier.reasons.by_family()
    terms = ["base", *scale.families]
    pairs = dossier.links["rank", "source", "target"][np.repeat(np.arange(len(parts)), len(terms))]
    values = np.column_stack([np.full(len(parts), scale.base), parts])
    return pairs.with_columns(term=pl.Series(terms * len(parts), dtype=pl.String), value=values.ravel())


def _nodes(network: Network) -> pl.DataFrame:
    nodes = pl.DataFrame({"node": network.names})
    sides = ["source"] * len(network.sources) + ["target"] * len(network.targets)
    return nodes.with_columns(side=pl.Series(sides)) if network.kind == "bipartite" else nodes


def _traits(network: Network) -> pl.DataFrame:
    nodes = _nodes(network)
    parts = [
        nodes.with_columns(trait=pl.lit(name), value=values.cast(pl.String)).drop_nulls()
        for name, values in trait_columns(network)
    ]
    return pl.concat(parts) if parts else pl.DataFrame()


def _links(network: Network) -> pl.DataFrame:
    if not network.layers:
        return _named(network, network.links)
    sizes, labels = zip(*((len(layer.links), layer.label) for layer in network.layers), strict=True)
    links = _named(network, Pairs.join(*(layer.links for layer in network.layers)))
    return links.with_columns(layer=pl.Series(labels).gather(np.repeat(np.arange(len(sizes)), sizes)))


def _named(network: Network, pairs: Pairs) -> pl.DataFrame:
    names = pl.Series(network.names)
    return pl.DataFrame({"source": names.gather(pairs.source), "target": names.gather(pairs.target)})
