"""Compiles inner loops. Sums may be reordered, so that they vectorise; infinity and NaN keep their meaning.

Numba's cache does not see a change to a function in another file: after one, delete __pycache__.
"""

from collections.abc import Callable
from typing import Any, cast

import numba

_OPTIONS = {
    "fastmath": {"reassoc", "contract"},
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Called only from compiled code, and so quicker to compile. Python cannot call it.

    It counts no references, which is slow, so it can neither make an array nor return one.
    """
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))
