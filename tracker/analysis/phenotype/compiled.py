"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Loop = TypeVar("Loop", bound=Callable[..., object])


def compiled(loop: Loop) -> Loop:
    """Sums may be reordered, so that they vectorise; infinity and NaN keep their meaning."""
    options = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast("Loop", njit(fastmath={"reassoc", "contract"}, **options)(loop))
