"""Install the last commit into new environments, from a wheel and from a git URL, and run the manual's examples.

It downloads the dependencies and compiles the solvers twice, so it takes several minutes.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from svr_lab.resources.packaging import ROOT

URL = f"git+{ROOT.as_uri()}"
EXAMPLES = ROOT / "tests/engine/library/manual.py"


def pip(python, *arguments):
    subprocess.run([python, "-I", "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def check(name, requirement, folder):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-I", "-m", "venv", folder / name], check=True)
    python = folder / name / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    pip(python, "install", requirement, "pandas")
    installed = time.perf_counter()
    subprocess.run([python, "-I", EXAMPLES], cwd=folder / name, check=True)
    print(f"{name}: installed in {installed - began:.0f} s, and ran in {time.perf_counter() - installed:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", place, URL)
        check("wheel", next(Path(place).glob("*.whl")), Path(place))
        check("git", URL, Path(place))
