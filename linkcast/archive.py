"""A versioned container of JSON and arrays. Unlike a pickle, opening one runs no code."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(version: int, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    text = json.dumps({"version": version, **header})
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)
    return content.getvalue()


def unpack(content: bytes, newest_version: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
    header = json.loads(arrays.pop("header").tobytes())
    if header["version"] > newest_version:
        raise ValueError(f"This was stored by a newer linkcast, in format {header['version']}.")
    return header, arrays
