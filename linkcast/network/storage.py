"""The stored form of a network: JSON and arrays. Unlike a pickle, opening one runs no code."""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkcast.network.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.records import COLUMNS, RecordedTrait, Records
from linkcast.network.survey import Survey
from linkcast.network.traits import CategoricalTrait, NumericTrait, TaxonomyTrait, Trait

VERSION = 2


def dump_network(network: Network) -> bytes:
    records = network.records
    pairs = {"records": records.pairs, "absences": network.absences, "requested": network.requested}
    arrays: dict[str, NDArray[Any]] = {name: getattr(records, name) for name in COLUMNS}
    arrays |= {name: np.array([p.source, p.target], np.int32) for name, p in pairs.items() if p is not None}
    header: dict[str, Any] = {
        "version": VERSION,
        "kind": network.kind,
        "names": network.names,
        "first_target": network.first_target,
        "layers": network.labels,
        "survey": asdict(network.survey),
        "traits": [],
        "recorded_traits": [],
    }
    for k, trait in enumerate(network.node_traits):
        description, arrays[f"trait{k}"] = _dump_trait(trait)
        header["traits"].append(description)
    for k, recorded in enumerate(records.traits):
        description, arrays[f"cells{k}"] = _dump_trait(recorded.cells)
        arrays[f"ends{k}"] = recorded.ends.astype(np.int32)
        header["recorded_traits"].append(description | {"may_take_log": recorded.may_take_log})
    content, text = io.BytesIO(), np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez_compressed(content, allow_pickle=False, header=text, **arrays)
    return content.getvalue()


def load_network(content: bytes, predict: str | None) -> Network:
    """`predict` is the job's option."""
    arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
    header = json.loads(arrays["header"].tobytes())
    if header["version"] > VERSION:
        raise ValueError(f"This was stored by a newer linkcast, in format {header['version']}.")
    survey = header.get("survey", {})
    return Network(
        kind=header["kind"],
        names=tuple(header["names"]),
        records=_load_records(header, arrays),
        first_target=header["first_target"],
        node_traits=tuple(
            _load_trait(trait, arrays[f"trait{k}"]) for k, trait in enumerate(header["traits"])
        ),
        labels=tuple(header["layers"]),
        completing=predict == "last",
        absences=Pairs.of(*arrays["absences"]),
        requested=Pairs.of(*arrays["requested"]) if "requested" in arrays else None,
        survey=Survey(**survey | {"samples": tuple(survey.get("samples", ()))}),
    )


def _load_records(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Records:
    if header["version"] == 1:
        names = [f"layer{k}" for k in range(len(header["layers"]))] or ["links"]
        return Records.of(*(Pairs.of(*arrays[name]) for name in names))
    traits = tuple(
        RecordedTrait(_load_trait(trait, arrays[f"cells{k}"]), arrays[f"ends{k}"], trait["may_take_log"])
        for k, trait in enumerate(header["recorded_traits"])
    )
    return Records(Pairs.of(*arrays["records"]), **{name: arrays[name] for name in COLUMNS}, traits=traits)


def _dump_trait(trait: Trait) -> tuple[dict[str, Any], NDArray[Any]]:
    match trait:
        case NumericTrait():
            return {"type": "numeric", "name": trait.name, "log_scale": bool(trait.log_scale)}, trait.values
        case CategoricalTrait():
            return {"type": "categorical", "name": trait.name, "categories": trait.categories}, trait.members
        case TaxonomyTrait():
            return {"type": "taxonomy", "name": trait.name, "ranks": trait.ranks}, trait.taxa


def _load_trait(description: dict[str, Any], values: NDArray[Any]) -> Trait:
    match description["type"]:
        case "numeric":
            return NumericTrait(description["name"], values, description["log_scale"])
        case "categorical":
            return CategoricalTrait(description["name"], tuple(description["categories"]), values)
        case _:
            return TaxonomyTrait(description["name"], tuple(description["ranks"]), values)
