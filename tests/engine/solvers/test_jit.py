import os
import subprocess
import sys

from svr_lab.resources.packaging import ROOT

FILES = {
    "constants": "FACTOR = 2\n",
    "helpers": """
from svr_lab.engine.solvers.compiled.jit import helper
from loops.constants import FACTOR

@helper
def scale(x):
    return FACTOR * x
""",
    "entry": """
from numba import int64
from svr_lab.engine.solvers.compiled.jit import compiled
from loops.helpers import (
    scale,
)

@compiled((int64,))
def run(x):
    return scale(x)
""",
}


def test_machine_code_is_announced_and_then_reused_until_any_source_that_it_came_from_changes(tmp_path):
    def result_and_hits():
        script = "from loops.entry import run; print(run(10), len(run.stats.cache_hits))"
        settings = os.environ | {"PYTHONPATH": str(ROOT)}
        ran = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, env=settings, capture_output=True)
        return [*ran.stdout.split(), b"Compiling" in ran.stderr]

    (folder := tmp_path / "loops").mkdir()
    for name, text in {"__init__": "", **FILES}.items():
        (folder / f"{name}.py").write_text(text)
    assert result_and_hits() == [b"20", b"0", True]
    assert result_and_hits() == [b"20", b"1", False]
    (folder / "constants.py").write_text("FACTOR = 3\n")
    assert result_and_hits() == [b"30", b"0", True]
