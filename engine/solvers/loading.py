"""Loading the compiled code. On the first run it must be made, which is announced and shared with a second process."""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import event

from svr_lab.engine.errors import Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.jit import COMPILING
from svr_lab.engine.solvers.limits import cores

_COMPILED = "svr_lab.engine.solvers.compiled"
# What only some large fits need.
OTHER_ROUTES = tuple(f"{_COMPILED}.{name}" for name in ("active_set", "features", "smoothed", "line_sums"))

_loaded, _loading = set[tuple[object, ...]](), threading.Lock()


def load(large: bool, first: tuple[str, ...], last: tuple[str, ...], progress: Progress) -> None:
    """What every small or `large` fit needs, and further modules that compile on import.

    The second process works from the last of them backwards, so the two meet at about those that come `first`.
    """
    if (large, first, last) in _loaded:
        return
    first_run = _FirstRun(f"import {__name__} as it; it.load_backwards({large}, {first}, {last})", progress)
    with _loading, first_run.undoing, event.install_listener("numba:compile", first_run):
        for step in _steps(large, first, last):
            step()
    _loaded.add((large, first, last))


def load_backwards(large: bool, first: tuple[str, ...], last: tuple[str, ...]) -> None:
    gc.disable()
    for step in reversed(_steps(large, first, last)):
        step()


def _steps(large: bool, first: tuple[str, ...], last: tuple[str, ...]) -> list[Callable[[], object]]:
    names = (f"{_COMPILED}.smo", *(() if large else (f"{_COMPILED}.active_set",)), *first, *last)
    steps: list[Callable[[], object]] = [partial(import_module, name) for name in names]
    steps.insert(len(names) - len(last), partial(_load_evaluators, large))
    return steps


def _load_evaluators(large: bool) -> None:
    """Always in one order, since numba numbers a function's cached files as they come."""
    from svr_lab.engine.solvers.compiled.kernel_sums import evaluator

    for itemsize in (8, 4) if large else (8,):
        evaluator(itemsize)


class _FirstRun(event.Listener):
    """Whatever the helper fails to leave in the cache is simply compiled here."""

    def __init__(self, script: str, progress: Progress) -> None:
        self.undoing = ExitStack()
        self._script, self._progress, self._begun = script, progress, False

    def on_start(self, compiling: Any) -> None:
        if self._begun or not compiling.data["dispatcher"].py_func.__module__.startswith("svr_lab."):
            return
        self._begun = True
        with suppress(Stopped):  # an import is not to be left half done
            self._progress.report(0.0, COMPILING)
        if gc.isenabled():  # collecting among the compiler's objects takes a fifth of its time
            gc.disable()
            self.undoing.callback(gc.enable)
        # A packaged or embedding application is no interpreter to start.
        if cores() > 1 and Path(sys.executable or "").name.lower().startswith("python"):
            with suppress(OSError):
                helper = subprocess.Popen(
                    [sys.executable, "-P", "-c", self._script],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                self.undoing.enter_context(helper)
                self.undoing.callback(helper.kill)

    def on_end(self, compiling: Any) -> None:
        pass
