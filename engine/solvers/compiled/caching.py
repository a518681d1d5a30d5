"""The cache of machine code, which is stale once any source that it came from has changed."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        index = self._cache_file
        # numba would watch only the function's own file. A stamp of 0 marks a bundle, whose source can't change.
        index._source_stamp = index._source_stamp and _source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it needs to compile, and SciPy too. Machine code needs only the runtime."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
        return None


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
