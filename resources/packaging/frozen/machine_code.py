"""Make numba load the solvers that were compiled during the build.

numba's own cache fits one processor model, one path and a writable folder. This one is compiled for a whole level of
processors, and is found wherever the bundle has been moved.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

FOLDER = "machine-code"
REPORT_MISSES = "SVR_LAB_REPORT_COMPILING"
MISS = "The build did not compile"
_FOLDER_VARIABLE = "SVR_LAB_MACHINE_CODE"


def supported_levels() -> list[str]:
    """LLVM's names for the processor levels that this machine can run, fastest first."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    return ["x86-64-v3", "generic"] if features.get("X86_V3") else ["generic"]


def numba_settings(folder: Path, level: str, locator: type) -> dict[str, str]:
    return {
        "NUMBA_CPU_NAME": level,
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_LOCATOR_CLASSES": f"{__name__}.{locator.__name__}",
        _FOLDER_VARIABLE: str(folder / level),
    }


def use(folder: Path) -> None:
    level = next(level for level in supported_levels() if (folder / level).is_dir())
    os.environ.update(numba_settings(folder, level, ReadOnlyLocator))


class Locator:
    """numba's cache locator protocol, with one folder for each module."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        self._function = function
        self._py_file = source  # numba names it in warnings

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> Self:
        return cls(function, source)

    def get_cache_path(self) -> str:
        return str(Path(os.environ[_FOLDER_VARIABLE]) / self._function.__module__)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> int:
        return 0  # every build starts from an empty folder, so nothing in it is stale

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class ReadOnlyLocator(Locator):
    """Whatever the build did not compile is compiled in memory, and the bundle is never written to."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        from numba.core.caching import Cache

        super().__init__(function, source)
        # The protocol gives a locator no way to decline a write.
        Cache.save_overload = _decline_to_save  # type: ignore[method-assign, assignment]


def _decline_to_save(cache: object, signature: object, code: object) -> None:
    if os.environ.get(REPORT_MISSES):
        print(f"{MISS} {cache} {signature}", file=sys.stderr)
