"""Machine code for the few loops that array operations cannot express."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compiled on first use and kept on disk. Other threads run while it does."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
