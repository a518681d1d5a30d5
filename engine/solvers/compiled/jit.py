"""How every inner loop is compiled, and the array types that their signatures use."""

from collections.abc import Callable
from typing import Any

from numba import njit, types

Compiled = Callable[..., Any]


def reads(dtype: types.Type, dimensions: int = 1) -> types.Array:
    return types.Array(dtype, dimensions, "C", readonly=True)


FLAG = reads(types.uint8)
HELPER_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def compiled(*signatures: tuple[types.Type, ...]) -> Callable[[Compiled], Compiled]:
    """An entry point that runs without the GIL. Its code is cached wherever numba finds a place to write."""

    def decorate(function: Compiled) -> Compiled:
        try:
            return njit(list(signatures), cache=True, nogil=True, error_model="numpy")(function)
        except RuntimeError:
            return njit(list(signatures), nogil=True, error_model="numpy")(function)

    return decorate


def helper(function: Compiled) -> Compiled:
    """A function that is only called from compiled code."""
    return njit(**HELPER_OPTIONS)(function)


def inlined(function: Compiled) -> Compiled:
    """A helper that is small or hot enough to be copied into each caller."""
    return njit(**HELPER_OPTIONS, forceinline=True)(function)
