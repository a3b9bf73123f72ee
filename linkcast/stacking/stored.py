"""The stored form of a fitted learner."""

from dataclasses import fields

from linkcast.archive import pack, unpack
from linkcast.stacking.learner import Learner
from linkcast.stacking.trees import Trees

VERSION = 1


def dump_learner(learner: Learner) -> bytes:
    header = {"method": learner.method, "columns": learner.columns, "intercept": learner.intercept}
    trees = {part.name: getattr(learner.trees, part.name) for part in fields(Trees)}
    return pack(VERSION, header, {"slopes": learner.slopes, "importance": learner.importance, **trees})


def load_learner(content: bytes) -> Learner:
    header, arrays = unpack(content, VERSION)
    return Learner(
        method=header["method"],
        columns=tuple(header["columns"]),
        trees=Trees(**{part.name: arrays[part.name] for part in fields(Trees)}),
        slopes=arrays["slopes"],
        intercept=header["intercept"],
        importance=arrays["importance"],
    )
