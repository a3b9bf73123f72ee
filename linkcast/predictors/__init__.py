"""Every predictor, by family."""

from typing import Literal, TypeAlias

from linkcast.network import Network
from linkcast.network.traits import has_value
from linkcast.predictors import (
    centrality,
    history,
    low_rank,
    nearest,
    neighbourhood,
    niche,
    paths,
    regression,
    sampling,
    trait_distance,
    whole_network,
)
from linkcast.predictors.declaration import Predictor
from linkcast_schemas.options import Method

Model: TypeAlias = Literal["full", "structure", "traits"]
USES = {"full": ("links", "traits", "both"), "structure": ("links",), "traits": ("traits",)}

MODULES = (
    regression,
    sampling,
    nearest,
    neighbourhood,
    paths,
    low_rank,
    centrality,
    trait_distance,
    niche,
    history,
    whole_network,
)
PREDICTORS: tuple[Predictor, ...] = tuple(p for module in MODULES for p in module.family.predictors)


def select(method: Method, network: Network) -> list[Predictor]:
    return [p for p in fitting(network) if method in (p.temporal if network.layers else p.methods)]


def fitting(network: Network) -> list[Predictor]:
    """Those that the network has what it takes for."""
    survey = network.survey
    holds = {
        None: True,
        "sightings": survey.unit,
        "no sightings": not survey.unit,
        "strengths": not survey.unit and survey.amounts == "strengths",
        "amounts": survey.amounts != "none",
        "samples": survey.unit and survey.samples,
        "effort": survey.unit and network.records.effort.any() and not survey.effort_assumed,
        "genera": survey.by_genus,
    }
    has_traits = any(has_value(trait).any() for trait in network.traits)
    return [
        p
        for p in PREDICTORS
        if holds[p.needs]
        and network.kind in p.kinds
        and ("large" if network.is_large else "small") in p.sizes
        and (p.uses == "links" or has_traits)
    ]
