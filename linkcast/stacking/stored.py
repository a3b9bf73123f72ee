"""The stored form of a fitted learner."""

from dataclasses import asdict, fields

from linkcast.archive import pack, unpack
from linkcast.stacking.learner import Learner
from linkcast.stacking.scores import Calibration
from linkcast.stacking.trees import Trees

VERSION = 1


def dump_learner(learner: Learner) -> bytes:
    header = {
        "method": learner.method,
        "columns": learner.columns,
        "intercept": learner.intercept,
        "calibration": asdict(learner.calibration),
    }
    trees = {part.name: getattr(learner.trees, part.name) for part in fields(Trees)}
    by_column = {"slopes": learner.slopes, "is_chance": learner.is_chance, "importance": learner.importance}
    return pack(VERSION, header, by_column | trees)


def load_learner(content: bytes) -> Learner:
    header, arrays = unpack(content, VERSION)
    return Learner(
        method=header["method"],
        columns=tuple(header["columns"]),
        trees=Trees(**{part.name: arrays[part.name] for part in fields(Trees)}),
        slopes=arrays["slopes"],
        is_chance=arrays["is_chance"],
        intercept=header["intercept"],
        importance=arrays["importance"],
        calibration=Calibration(**header["calibration"]),
    )
