"""The software that a ranking depends on."""

import platform
from functools import cache
from importlib.metadata import distributions

PACKAGES = ("linkcast", "numpy", "scipy", "numba", "lightgbm", "polars", "jax", "optax")


@cache
def versions() -> dict[str, str]:
    installed = {name: found.version for name in PACKAGES for found in distributions(name=name)}
    return installed | {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
