"""Compile the solvers during the build, so that no user's first fit waits for a compiler."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.environment import COMPILE_SOLVERS
from svr_lab.resources.packaging.frozen.machine_code import FOLDER, Locator, numba_settings, supported_levels


def machine_code(work: Path) -> tuple[str, str]:
    """The compiled folder, and its place in the bundle."""
    folder = work / FOLDER
    shutil.rmtree(folder, ignore_errors=True)

    def compile_for(level: str) -> None:
        settings = os.environ | numba_settings(folder, level, Locator)
        subprocess.run([sys.executable, *COMPILE_SOLVERS], cwd=ROOT, env=settings, check=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_for, supported_levels()))
    return str(folder), FOLDER
