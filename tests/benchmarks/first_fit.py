"""The first fit after installing, with nothing compiled yet, through each door. Times are the whole process's.

Each revision of the repository that is given is measured beside the last commit.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

from svr_lab.resources.packaging import ROOT
from tests.benchmarks.solver_kinds import row
from tests.benchmarks.solver_tables import eight_inputs

LIBRARY = """
import numpy as np, svr_lab
table = np.loadtxt("table.csv", delimiter=",", skiprows=1)
svr_lab.{}().fit(table[:, :-1], table[:, -1])
"""
WINDOW = """
import gc, os
gc.disable()
from svr_lab.gui.app import Application
app = Application()
app.window.show()
app.window.fit_view.drawn.connect(lambda _: os._exit(0))
app.exec()
"""
DOORS = {
    "`SVR`": ("-c", LIBRARY.format("SVR")),
    "`AutoSVR`": ("-c", LIBRARY.format("AutoSVR")),
    "`fit --no-validate`": ("-m", "main", "fit", "table.csv", "--no-validate"),
    "the window, to its first curve": ("-c", WINDOW),
}


def first_run(revision, arguments):
    """Its seconds, and whether it said that it was compiling."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", revision])
        tarfile.open(fileobj=io.BytesIO(archive)).extractall(folder, filter="data")  # noqa: SIM115
        header = ",".join([*"abcdefgh", "y"])
        np.savetxt(
            Path(folder, "table.csv"), np.column_stack(eight_inputs(2000)), "%.6g", ",", header=header, comments=""
        )
        own = dict.fromkeys(("PYTHONPATH", "NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), folder)
        settings, began = os.environ | own | {"QT_QPA_PLATFORM": "offscreen"}, time.perf_counter()
        ran = subprocess.run([sys.executable, *arguments], cwd=folder, env=settings, capture_output=True, check=True)
        return time.perf_counter() - began, b"Compiling" in ran.stderr


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revisions", nargs="*")
    revisions = ["HEAD", *parser.parse_args().revisions]
    print(row("2,000 rows × 8, in seconds", *revisions) + "\n" + "|---" * (len(revisions) + 1) + "|")
    for door, arguments in DOORS.items():
        runs = (first_run(revision, arguments) for revision in revisions)
        print(row(door, *(f"{seconds:.1f}{'' if said else ' (silent)'}" for seconds, said in runs)), flush=True)
