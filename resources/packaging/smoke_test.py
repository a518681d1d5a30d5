"""Put a built program through its work, since a module or file left out of a bundle fails only when it is reached."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.errors import SetUpError
from svr_lab.resources.packaging.frozen.machine_code import MISS, REPORT_MISSES

ONE_INPUT, MANY_INPUTS, SERIES = "food-spending.csv", "penguins.csv", "mauna-loa-co2.csv"
EXPORTS = (("python", "m.py"), ("c", "m.c"), ("xlsx", "m.xlsx"), ("report", "m.html"), ("report", "m.pdf"))

# Each needs a library that no sample does.
OTHER_FILES = {
    "cyrillic.csv": "Температура воздуха;Давление в камере\n20;101\n25;103\n30;106\n".encode("cp1251"),
    "spectrum.jdx": b"##TITLE=t\n##JCAMP-DX=4.24\n##NPOINTS=3\n##XYPOINTS=(XY..XY)\n1, 2\n2, 4\n3, 5\n##END=\n",
}

COMMANDS: list[list[str]] = [
    ["--version"],
    ["generate", "--noise", "student-t", "--rows", "60000", "--output", "généré.csv"],
    ["fit", "généré.csv", "--no-validate"],
    ["generate", "--function", "friedman", "--rows", "1500", "--output", "wide.csv"],
    ["fit", "wide.csv", "--no-validate"],
    ["generate", "--function", "friedman", "--rows", "110000", "--output", "tall.csv"],
    ["fit", "tall.csv", "--no-validate"],
    ["fit", MANY_INPUTS, "--save", "model.svrlab"],
    ["fit", ONE_INPUT, "--rivals"],
    ["fit", ONE_INPUT, "--solver", "qp", "--no-validate"],
    ["fit", ONE_INPUT, "--nu", "0.5", "--no-validate"],
    ["fit", ONE_INPUT, "--slack", "2", "--no-validate"],
    *(["fit", ONE_INPUT, "--kernel", kernel, "--no-validate"] for kernel in KERNEL_NAMES),
    ["fit", "standard-curve.csv", "--log", "1", "--monotone", "up", "--range", "-1:", "--save", "curve.svrlab"],
    ["export", "curve.svrlab", "--format", "report", "--output", "curve.pdf"],
    ["predict", "curve.svrlab", "standard-curve.csv", "--backwards"],
    ["export", "curve.svrlab", "--format", "figure", "--mean-sd", "--output", "curve.svg"],
    ["fit", SERIES, "--save", "series.svrlab"],
    ["fit", "spectra.csv", "--rivals"],
    ["fit", MANY_INPUTS, "--by", "species", "--derive", "ratio=bill length / bill depth", "--test", "0.2"],
    ["predict", "model.svrlab", MANY_INPUTS, "--interval", "0.9", "--explain"],
    ["optimise", "model.svrlab", "--maximise"],
    *(["export", "model.svrlab", "--format", kind, "--output", name] for kind, name in EXPORTS),
    ["inspect", "m.xlsx"],
    *(["inspect", name] for name in OTHER_FILES),
    ["theory", "--noise", "polynomial", "--shape", "3"],
    ["experiment", "location", "--trials", "5"],
    ["experiment", "figure1", "--trials", "2"],
    ["experiment", "figure2", "--trials", "2"],
    ["--smoke-test"],
    ["--smoke-test", MANY_INPUTS],
]


def check(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "resources/samples", folder, dirs_exist_ok=True)
        for name, content in OTHER_FILES.items():
            (Path(folder) / name).write_bytes(content)
        _write_spectra(Path(folder, "spectra.csv"))
        for arguments in COMMANDS:
            _run([str(program), *arguments], folder)


def _write_spectra(path: Path) -> None:
    random, places = np.random.default_rng(0), np.arange(1100, 1180, 2)
    amounts = random.uniform(size=(40, 1))
    spectra = amounts * np.exp(-(((places - 1140) / 10) ** 2)) + random.normal(0, 0.01, (len(amounts), len(places)))
    header = ",".join([*(f"{place} nm" for place in places), "amount"])
    np.savetxt(path, np.hstack([spectra, amounts]), delimiter=",", header=header, comments="")


def _run(command: list[str], folder: str) -> None:
    typed = " ".join(command[1:])
    print(f"Checking {typed}", file=sys.stderr, flush=True)
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen", REPORT_MISSES: "1"}
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, encoding="utf-8", timeout=600)
    if done.returncode or "Traceback" in done.stderr or MISS in done.stderr:
        raise SetUpError(f"{done.stderr}\nThe built program failed on: {typed}")
