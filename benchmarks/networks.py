"""The public networks, with nodes renamed at random so that names and their order give no help."""

from pathlib import Path

import numpy as np
import polars as pl

from linkcast.network import Kind, Network
from linkcast.network.pairs import Pairs
from linkcast.reading import File, Inputs, read
from linkcast_schemas.options import Options

TUNING_STUDIES = (
    "arctic", "chile", "exploratories", "iceland", "rockpools", "single-057", "single-115", "single-117",
    "single-143", "single-154", "tuesday",
)  # fmt: skip
"""Every second study in name order. The default method's constants were chosen on these alone."""

TEMPORAL_KINDS: dict[str, Kind] = {
    **dict.fromkeys(
        ("ant1", "ant2", "ant3", "ant4", "ant5", "ant6", "mit_reality", "us_legis"), "undirected"
    ),
    **dict.fromkeys(("eco_caradonna_weekly", "eco_chacoff_yearly", "eco_mauritius_biweekly"), "bipartite"),
    **dict.fromkeys(("eco_ponisio_yearly", "fb_forum"), "bipartite"),
    **dict.fromkeys(("eco_lerderderg_foodweb", "radoslaw", "london_bikes", "collegemsg"), "directed"),
    **dict.fromkeys(("bitcoin_alpha", "bitcoin_otc", "chess", "mathoverflow_a2q"), "directed"),
}


def published(data: Path) -> pl.DataFrame:
    table = pl.read_csv(data / "gateway/published.csv", schema_overrides={"web": pl.String})
    return table.with_columns(held_out=~pl.col("study").is_in(TUNING_STUDIES))


def food_web(data: Path, web: str) -> tuple[Network, list[Pairs]]:
    """The web, and the five folds of the authors' first repeat."""
    links, traits = (text_table(data / "gateway" / web / name) for name in ("edges.csv", "traits.csv"))
    names = new_names(traits["species"], int(web))
    links = links.select(pl.all().replace_strict(names)).filter(pl.col("resource") != pl.col("consumer"))
    traits = traits.with_columns(pl.col("species").replace_strict(names))
    network = read(Inputs(as_file(links), as_file(traits)), Options()).network
    listed = numbered(network, links)
    return network, [listed[part].distinct() for part in np.array_split(np.arange(len(listed)), 5)]


def edge_list(path: Path, kind: Kind) -> pl.DataFrame:
    table = text_table(path)
    if kind == "bipartite":
        table = table.with_columns(target="target " + pl.col("target"))
    names = new_names(pl.concat([table["source"], table["target"]]), 0)
    return table.with_columns(pl.col("source", "target").replace_strict(names))


def text_table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def new_names(names: pl.Series, seed: int) -> dict[str, str]:
    distinct = names.unique().sort()
    numbers = np.random.default_rng(seed).permutation(len(distinct))
    return {name: f"n{number:06}" for name, number in zip(distinct, numbers, strict=True)}


def as_file(table: pl.DataFrame) -> File:
    return File("table.csv", table.write_csv().encode())


def numbered(network: Network, links: pl.DataFrame) -> Pairs:
    number = {name: node for node, name in enumerate(network.names)}
    pairs = Pairs.of(*(links[end].replace_strict(number).to_numpy() for end in links.columns[:2]))
    return pairs.lower_first() if network.kind == "undirected" else pairs


def series_file(data: Path, name: str, repeats: bool = False) -> File:
    events = edge_list(data / f"temporal/{name}.csv.gz", TEMPORAL_KINDS[name])
    events = events.select("source", "target", "layer")
    return as_file(events if repeats else events.unique(maintain_order=True))
