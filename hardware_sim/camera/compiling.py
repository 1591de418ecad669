"""Compiles the loops over pixels.

The first run after installing waits for this, so the loops keep to plain arithmetic on arrays that they are
given: NumPy's functions and methods take many times longer to compile.
"""

from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    options = {"fastmath": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(cache=True, **options)(function))
