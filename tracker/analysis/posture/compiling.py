"""Compiles the loops that run for every frame."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """The arithmetic may be reordered, so give such a function no NaN."""
    options = {"fastmath": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(cache=True, **options)(function))
