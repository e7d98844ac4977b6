"""Inner loops, compiled by Numba on first use and cached on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    # Without the GIL, threads run side by side. NumPy's error model leaves out checks for division by zero.
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
