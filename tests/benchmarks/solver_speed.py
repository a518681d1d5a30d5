"""The solvers beside LIBSVM and oneDAL, as Markdown tables. Peak memory is read as on Linux.

python -m tests.benchmarks.solver_speed FOLDER [tables] [unseen] [sizes] [kinds] [refits] [stops]

FOLDER holds numeric CSV tables with a header and the target last. Those of 1,000 rows or more are used.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from svr_lab.engine.storage.project_file import open_project
from tests.benchmarks.solver_kinds import kinds, row
from tests.benchmarks.solver_moves import refits, stops
from tests.benchmarks.solver_peer import MODULES, PROBES
from tests.benchmarks.solver_tables import eight_inputs, noisy_sinc, unseen_tables

SINC = {"gamma": 20, "C": 10, "epsilon": 0.12, "scale": False}
# A child's own figure for its peak memory, since the one that its parent is told starts from the parent's.
MEASURED = """
import atexit, pathlib, runpy, sys
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def run(*arguments):
    """The JSON that a module prints in a fresh process, with the process's own time and peak memory."""
    began = time.perf_counter()
    output = subprocess.run([sys.executable, "-c", MEASURED, *arguments], capture_output=True, check=True).stdout
    seconds, (facts, kilobytes) = time.perf_counter() - began, output.rsplit(maxsplit=1)
    return json.loads(facts) | {"process": seconds, "megabytes": int(kilobytes) / 1000}


def race(x, y, peers, gamma, C, epsilon=0.1, scale=True, kernel="rbf"):
    """Ours, and then each peer with the largest difference of its predictions from ours, in SDs of the target."""
    with tempfile.TemporaryDirectory() as folder:
        table, project = f"{folder}/table.csv", f"{folder}/fit.svrlab"
        inputs = ",".join(f"x{index}" for index in range(x.shape[1]))
        np.savetxt(table, np.column_stack([x, y]), "%.12g", ",", header=f"{inputs},y", comments="")
        centre, unit = (y.mean(), y.std()) if scale else (0.0, 1.0)
        flags = f"--target y --inputs {inputs} --kernel {kernel} --gamma {gamma} -C {C} --epsilon {epsilon * unit}"
        extras = [*([] if scale else ["--no-scale"]), *(["--save", project] if peers else [])]
        results = [run("main", "fit", table, *flags.split(), *extras, "--no-validate", "--json")]
        for peer in peers:
            settings = json.dumps({"gamma": gamma, "C": C, "epsilon": epsilon, "scale": scale})
            result = run("tests.benchmarks.solver_peer", peer, table, settings)
            ours = open_project(Path(project)).result.fit.model.predict(x[:PROBES])
            difference = np.abs(centre + unit * np.array(result["predictions"]) - ours).max() / y.std()
            results.append(result | {"difference": difference})
    return results


def times(result):
    return f"{result['fit_seconds']:.3g} ({result['process']:.1f})"


def compare(tables):
    print(
        "\n| table | rows × inputs | C | ours | LIBSVM | oneDAL | over the faster | difference |\n" + "|---" * 8 + "|"
    )
    ratios = []
    for name, (x, y) in tables.items():
        for cost in (1, 30):
            ours, *peers = race(x, y, MODULES, 1 / x.shape[1], cost)
            ratios.append(min(peer["fit_seconds"] for peer in peers) / ours["fit_seconds"])
            cells = (name, f"{len(x):,} × {x.shape[1]}", cost, *map(times, (ours, *peers)), f"{ratios[-1]:.1f}×")
            print(row(*cells, f"{peers[0]['difference']:.0e}"), flush=True)
    print(f"\nGeometric mean {np.exp(np.mean(np.log(ratios))):.1f}×, least {min(ratios):.1f}×")


def sizes():
    ours, libsvm, onedal = race(*noisy_sinc(20_000), MODULES, **SINC)
    print(
        f"\n20,000 × 1: ours {times(ours)}, LIBSVM {times(libsvm)}, oneDAL {times(onedal)}: "
        f"{libsvm['fit_seconds'] / ours['fit_seconds']:.0f}× LIBSVM, difference {libsvm['difference']:.0e}"
    )
    print("\n| rows × inputs | kernel | C | seconds | peak MB | solver |\n" + "|---" * 6 + "|")
    cases = [(noisy_sinc, rows, SINC) for rows in (1000, 10_000, 100_000, 1_000_000)]
    cases += [(noisy_sinc, rows, SINC | {"kernel": "matern52"}) for rows in (100_000, 1_000_000)]
    cases += [(eight_inputs, rows, {"gamma": 1 / 8, "C": 1}) for rows in (1000, 10_000, 55_000, 100_000)]
    cases += [(eight_inputs, 7000, {"gamma": 1 / 8, "C": 10_000, "kernel": kernel}) for kernel in ("matern32", "rbf")]
    for make, rows, settings in cases:
        x, y = make(rows)
        (ours,) = race(x, y, (), **settings)
        case = (f"{rows:,} × {x.shape[1]}", ours["kernel"], f"{settings['C']:,}")
        print(row(*case, times(ours), f"{ours['megabytes']:.0f}", ours["solver"]), flush=True)


def folder_tables(folder):
    tables = {path.stem: np.loadtxt(path, delimiter=",", skiprows=1) for path in Path(folder).glob("*.csv")}
    by_height = sorted(tables.items(), key=lambda item: (len(item[1]), item[0]))
    return {name: (table[:, :-1], table[:, -1]) for name, table in by_height if len(table) >= 1000}


if __name__ == "__main__":
    parts = {
        "tables": lambda: compare(folder_tables(sys.argv[1])),
        "unseen": lambda: compare(unseen_tables()),
        "sizes": sizes,
        "kinds": kinds,
        "refits": refits,
        "stops": stops,
    }
    print("Seconds are those of the fit, and in brackets those of the whole process.")
    race(*noisy_sinc(1000), (), **SINC)  # compiles, if this is the first run
    for part in sys.argv[2:] or parts:
        parts[part]()
