"""Loading the compiled code. On the first run it must be made, which is announced and shared with a second process."""

import logging
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import event

from svr_lab.engine.errors import Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.limits import cores

COMPILING = "Compiling the solvers for this computer, which is needed only once"
_COMPILED = "svr_lab.engine.solvers.compiled"


def load(large: bool, others: tuple[str, ...], progress: Progress) -> None:
    """What a small or a `large` fit needs, and `others` among the modules that compile on import."""
    first_run = _FirstRun(large, others, progress)
    try:
        with event.install_listener("numba:compile", first_run):
            for name in ("smo", "active_set", *(("features", "smoothed", "line_sums") if large else ())):
                import_module(f"{_COMPILED}.{name}")
            if first_run.helper:
                first_run.helper.wait()
            first_run.may_share = False
            load_second_half(large, others)
    finally:
        if first_run.helper:
            first_run.helper.kill()


def load_second_half(large: bool, others: tuple[str, ...]) -> None:
    from svr_lab.engine.solvers.compiled.kernel_sums import evaluator

    for itemsize in (8, 4) if large else (8,):
        evaluator(itemsize)
    for name in others:
        import_module(name)


class _FirstRun(event.Listener):
    """Whatever the helper fails to leave in the cache is simply compiled here."""

    def __init__(self, large: bool, others: tuple[str, ...], progress: Progress) -> None:
        self.helper: subprocess.Popen[bytes] | None = None
        # A packaged or embedding application is no interpreter to start.
        self.may_share = cores() > 1 and Path(sys.executable or "").name.lower().startswith("python")
        self._script = f"import gc; gc.disable(); import {__name__} as it; it.load_second_half({large}, {others})"
        self._progress, self._begun = progress, False

    def on_start(self, compiling: Any) -> None:
        if self._begun or not compiling.data["dispatcher"].py_func.__module__.startswith("svr_lab."):
            return
        self._begun = True
        logging.getLogger("svr_lab").warning("%s.", COMPILING)
        with suppress(Stopped):  # an import is not to be left half done
            self._progress.report(0.0, COMPILING)
        if self.may_share:
            with suppress(OSError):
                self.helper = subprocess.Popen(
                    [sys.executable, "-P", "-c", self._script],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    def on_end(self, compiling: Any) -> None:
        pass
