import os
import subprocess
import sys

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.frozen.machine_code import Locator, numba_settings

MODULE = """
import numba

@numba.njit(cache=True)
def double(x):
    return 2 * x
"""
LOAD = """
from pathlib import Path
from svr_lab.resources.packaging.frozen import machine_code
machine_code.use(Path("moved é"))
from doubling import double
print(double(2), double(0.25), len(double.stats.cache_hits), len(double.stats.cache_misses))
"""


def test_code_compiled_by_the_build_loads_from_a_moved_folder_that_is_never_written_to(tmp_path):
    def run(script, settings):
        settings = os.environ | {"PYTHONPATH": str(ROOT)} | settings
        return subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path, env=settings)

    (tmp_path / "doubling.py").write_text(MODULE)
    run("from doubling import double; double(1)", numba_settings(tmp_path / "built", "generic", Locator))
    moved = (tmp_path / "built").rename(tmp_path / "moved é")
    before = sorted(moved.rglob("*"))

    assert run(LOAD, {}).split() == [b"4", b"0.5", b"1", b"1"]
    assert sorted(moved.rglob("*")) == before
