"""The stored form of a network."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkcast.archive import pack, unpack
from linkcast.network import Layer, Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait, TaxonomyTrait, Trait

VERSION = 1


def dump_network(network: Network) -> bytes:
    pairs = {"links": network.links, "absences": network.absences, "requested": network.requested}
    pairs |= {f"layer{k}": layer.links for k, layer in enumerate(network.layers)}
    traits = [_dump_trait(trait) for trait in network.traits]
    header = {
        "kind": network.kind,
        "names": network.names,
        "first_target": network.first_target,
        "layers": [layer.label for layer in network.layers],
        "traits": [description for description, _ in traits],
    }
    arrays = {name: np.array([p.source, p.target], np.int32) for name, p in pairs.items() if p is not None}
    return pack(VERSION, header, arrays | {f"trait{k}": values for k, (_, values) in enumerate(traits)})


def load_network(content: bytes) -> Network:
    header, arrays = unpack(content, VERSION)
    return Network(
        kind=header["kind"],
        names=tuple(header["names"]),
        links=Pairs.of(*arrays["links"]),
        first_target=header["first_target"],
        traits=tuple(_load_trait(trait, arrays[f"trait{k}"]) for k, trait in enumerate(header["traits"])),
        absences=Pairs.of(*arrays["absences"]),
        requested=Pairs.of(*arrays["requested"]) if "requested" in arrays else None,
        layers=tuple(Layer(name, Pairs.of(*arrays[f"layer{k}"])) for k, name in enumerate(header["layers"])),
    )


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
