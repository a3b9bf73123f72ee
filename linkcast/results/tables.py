"""A result as tidy tables: one observation a row, and no cell that a spreadsheet would run."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import compress

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait
from linkcast.results.data import ResultData
from linkcast_schemas.evaluation import Evaluation, FoldScore, Importances, PredictorImportance
from linkcast_schemas.readback import ReadBack

EVALUATION = TypeAdapter(Evaluation)
IMPORTANCES = TypeAdapter(Importances)
READBACK = TypeAdapter(ReadBack)

# Spreadsheets also take the full-width forms of = + - @.
_FORMULA = r"^([\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
EXPLAINED = 1_000
"""How many of the best pairs have their contributions in a table."""
FOLDS = "What each fold hid. tested says whether the link was then among those to find."
SCORES = {
    "missing_link": "score is the chance of a real link, given missing_fraction.",
    "link": "score is the chance of a link.",
    "vote": "score is the forest's vote, and not a probability.",
}


def as_csv(table: pl.DataFrame, header: bool = True) -> bytes:
    """CSV in which an apostrophe goes before any text that a spreadsheet would run as a formula."""
    headings = _escaped(pl.DataFrame({"heading": table.columns})).write_csv(
        include_header=False, line_terminator=","
    )
    rows = _escaped(table).write_csv(include_header=False)
    return (headings.removesuffix(",") + "\n" + rows if header else rows).encode()


def from_csv(content: bytes) -> pl.DataFrame:
    """Undoes `as_csv`, but leaves every cell as text."""
    text = pl.col(pl.String)
    bare = text.str.strip_prefix("'")
    table = pl.read_csv(content, infer_schema=False)
    return table.with_columns(pl.when(bare.str.contains(_FORMULA)).then(bare).otherwise(text).name.keep())


def _escaped(table: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    would_run = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return table.with_columns(pl.when(would_run).then(pl.lit("'") + text).otherwise(text).name.keep())


def evaluation_table(evaluation: Evaluation) -> pl.DataFrame:
    """One row for each fold of each model and baseline."""
    rows = [
        {"model": name, "role": role, "label": score.label} | _flat(fold)
        for role, scores in (("model", evaluation.models), ("baseline", evaluation.baselines))
        for name, score in scores.items()
        for fold in score.folds
    ]
    return _table(rows, ["model", "role", "label", "repeat", "fold", "roc_auc", "pr_auc"])


def importances_table(importances: Importances) -> pl.DataFrame:
    rows = [_flat(item) for item in importances.items]
    return _table(rows, ["predictor", "label", "family", "importance", "permutation"])


def _flat(record: FoldScore | PredictorImportance) -> dict[str, object]:
    """A nested field becomes a column for each of its parts, such as `precision_at_10`."""
    flat: dict[str, object] = {}
    for name, value in asdict(record).items():
        if isinstance(value, dict):
            flat |= {f"{name}_{part}": inner for part, inner in value.items()}
        elif value is not None:
            flat[name] = value
    return flat


def _table(rows: list[dict[str, object]], first: list[str]) -> pl.DataFrame:
    columns = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    return pl.DataFrame(rows, schema=columns, infer_schema_length=None)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    description: str
    rows: pl.DataFrame


def sheets(result: ResultData) -> list[Sheet]:
    """Those that have rows."""
    network, evaluation, importances = result.observed, result.evaluation, result.importances
    scores = evaluation.models | evaluation.baselines
    curves = [
        {"model": name, "curve": kind, "x": x, "y": y}
        for name, score in scores.items()
        for kind, curve in (("roc", score.roc_curve), ("pr", score.pr_curve))
        for x, y in zip(curve.x, curve.y, strict=True)
    ]
    bins = [{"model": name, **vars(each)} for name, score in scores.items() for each in score.reliability]
    found = " find_chance is the chance that as much sampling again would record it." * result.is_survey
    survey = result.completeness
    every = [
        Sheet("ranking", f"Every kept pair, best first. {SCORES[result.meaning]}{found}", result.links),
        Sheet("contributions", "For the leading pairs: the terms that add up to the logit.", _terms(result)),
        Sheet("nodes", "The nodes, as read.", _nodes(network)),
        Sheet("links", "The observed links, as read.", _links(network)),
        Sheet("absences", "The pairs known not to be links.", named_pairs(network, network.absences)),
        Sheet("traits", "The nodes' traits, as read.", _traits(network)),
        Sheet("evaluation", "Each fold of each model and baseline.", evaluation_table(evaluation)),
        Sheet("folds", FOLDS, pl.DataFrame(result.folds)),
        Sheet(
            "curves",
            "Mean curves. roc: true against false positive rate. pr: precision against recall.",
            pl.DataFrame(curves),
        ),
        Sheet("reliability", "Held-out pairs by score: the share found to be links.", pl.DataFrame(bins)),
        Sheet(
            "accumulation", "Links by the size of the survey.", pl.DataFrame(survey.curve if survey else ())
        ),
        Sheet(
            "completeness", "The least complete nodes.", pl.DataFrame(survey.least_complete if survey else ())
        ),
        Sheet("importances", f"By predictor. {importances.measure}", importances_table(importances)),
        Sheet("families", "Importances by family of predictors.", pl.DataFrame(importances.families)),
        Sheet("lags", "Importances by lag.", pl.DataFrame(importances.lags)),
    ]
    return [sheet for sheet in every if sheet.rows.height]


def trait_columns(network: Network) -> Iterator[tuple[str, pl.Series]]:
    for trait in network.traits:
        if isinstance(trait, NumericTrait):
            yield trait.name, pl.Series(trait.values, dtype=pl.Float64).fill_nan(None)
        elif isinstance(trait, CategoricalTrait):
            held = ("; ".join(compress(trait.categories, row)) or None for row in trait.members.tolist())
            yield trait.name, pl.Series(held, dtype=pl.String)
        else:
            for rank, names, taxa in zip(trait.ranks, trait.names, trait.taxa.T, strict=False):
                yield rank, pl.Series([*names, None], dtype=pl.String).gather(taxa)


def _terms(result: ResultData) -> pl.DataFrame:
    scale, parts = result.contributions.scale, result.contributions.slice(0, EXPLAINED).by_family()
    terms = ["base", *scale.families]
    pairs = result.links["rank", "source", "target"][np.repeat(np.arange(len(parts)), len(terms))]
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
        links = named_pairs(network, network.links)
        links = links if network.survey.amounts == "none" else links.with_columns(amount=network.amounts)
        return (
            links.with_columns(samples=network.sightings.astype(int))
            if network.survey.unit == "samples"
            else links
        )
    sizes, labels = zip(*((len(layer.links), layer.label) for layer in network.layers), strict=True)
    links = named_pairs(network, Pairs.join(*(layer.links for layer in network.layers)))
    return links.with_columns(layer=pl.Series(labels).gather(np.repeat(np.arange(len(sizes)), sizes)))


def named_pairs(network: Network, pairs: Pairs) -> pl.DataFrame:
    names = pl.Series(network.names)
    return pl.DataFrame({"source": names.gather(pairs.source), "target": names.gather(pairs.target)})
