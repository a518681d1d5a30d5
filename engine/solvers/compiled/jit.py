"""How every inner loop is compiled and cached, and the array types that their signatures use."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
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
        dispatcher: Any = njit(nogil=True, error_model="numpy")(function)
        with suppress(RuntimeError):  # numba's way of saying that there is no such place
            dispatcher.enable_caching()
            index = dispatcher._cache._cache_file
            # numba would watch only the function's own file. A stamp of 0 marks a bundle, whose source can't change.
            index._source_stamp = index._source_stamp and _source_digest(function.__module__)
        for signature in signatures:
            dispatcher.compile(signature)
        dispatcher.disable_compile(bool(signatures))
        return dispatcher

    return decorate


def helper(function: Compiled) -> Compiled:
    """A function that is only called from compiled code."""
    return njit(**HELPER_OPTIONS)(function)


def lean(function: Compiled) -> Compiled:
    """A helper that makes no array. It counts no references, which threads would otherwise queue to do."""
    return njit(**HELPER_OPTIONS, _nrt=False)(function)  # type: ignore[call-overload]


def inlined(function: Compiled) -> Compiled:
    """A helper that is small or hot enough to be copied into each caller. Its arithmetic is never reordered."""
    return njit(**HELPER_OPTIONS, forceinline=True, fastmath=False)(function)


@cache
def _source_digest(name: str) -> str:
    """Of a module's source, and that of every module of its package that it imports, directly or not."""
    found, waiting = {name}, [name]
    while waiting:
        fresh = _imported_by(waiting.pop()) - found
        found |= fresh
        waiting += fresh
    return hashlib.sha256(b"".join(_source(module) for module in sorted(found))).hexdigest()


@cache
def _source(name: str) -> bytes:
    return Path(str(sys.modules[name].__file__)).read_bytes()


@cache
def _imported_by(name: str) -> frozenset[str]:
    """By its top-level `from … import` lines. Constants leave no other trace of where they came from."""
    package, found = name.partition(".")[0], set()
    for origin, members in re.findall(rf"^from ({package}\b\S*) import (\([^)]*|.*)", _source(name).decode(), re.M):
        found |= {origin, *(f"{origin}.{member}" for member in re.findall(r"\w+", members))}
    return frozenset(found & sys.modules.keys())
