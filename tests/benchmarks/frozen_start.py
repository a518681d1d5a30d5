"""The frozen application's time to its first fitted plot, beside a bare frozen PySide6 and pyqtgraph window's paint.

Run `./run build` first, and have a display. Both are started in turn with only a display, a home and a locale set.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.build import DIST, folder_size
from svr_lab.resources.packaging.pruning import UNUSED_FILES, matches

BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
import pyqtgraph

class Window(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print("painted", flush=True)
        os._exit(0)

application = QApplication([])
window = Window()
window.show()
application.exec()
"""


def freeze_bare_window(work: Path) -> Path:
    program = work / "dist/bare/bare"
    if program.exists():
        return program
    work.mkdir(parents=True, exist_ok=True)
    (work / "bare.py").write_text(BARE_WINDOW)
    optional = [f"--exclude-module={name}" for name in ("scipy", "numba", "matplotlib", "pandas")]
    subprocess.run([sys.executable, "-m", "PyInstaller", "-y", *optional, "bare.py"], cwd=work, check=True)
    # Qt plugins that the application leaves out would slow the bare window and flatter the ratio.
    libraries = program.parent / "_internal"
    for path in list(libraries.rglob("*")):
        if path.is_file() and matches(path.relative_to(libraries), UNUSED_FILES):
            path.unlink()
    return program


def seconds_to_first_line(command: list[str | Path]) -> float:
    display = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    with tempfile.TemporaryDirectory() as home:  # a new user each time, so nothing is kept from the run before
        settings = display | {"HOME": home, "LANG": "C.UTF-8"}
        start = time.perf_counter()
        with subprocess.Popen(command, env=settings, cwd=home, stdout=subprocess.PIPE) as process:
            line = process.stdout.readline()
            seconds = time.perf_counter() - start
    if process.returncode or not line:
        sys.exit(f"{command[0]} did not paint.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DIST / "svr-lab")
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    program = args.folder.resolve() / "svr-lab"
    if not program.exists():
        sys.exit(f"There is no {program}; run ./run build first.")

    commands = {"bare window": [freeze_bare_window(ROOT / "build/bare-window")], "SVR Lab": [program, "--smoke-test"]}
    rounds = [[seconds_to_first_line(command) for command in commands.values()] for _ in range(args.runs + 1)]
    bare, ours = zip(*rounds[1:], strict=True)  # the first round only fills the disk cache
    for name, times in zip(commands, (bare, ours), strict=True):
        print(f"{name}: median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}")
    print(f"ratio: {statistics.median(ours) / statistics.median(bare):.2f}")
    print(f"folder: {folder_size(args.folder) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
