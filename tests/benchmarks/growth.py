"""What ten times the inputs, levels, groups, targets or predicted rows cost, in processor time and peak memory."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from contextlib import chdir
from dataclasses import dataclass

from tests.benchmarks.feature_tables import log, measurements, replicates, saved, spectra, target_names
from tests.benchmarks.feature_timing import command, print_header, print_row

FIT = "fit data.csv --save work.svrlab --force"
RIVALS = "fit data.csv --kernel rbf --gamma 0.02 -C 10 --epsilon 0.6 --slack 1 --rivals"
PREDICT = "predict work.svrlab data.csv --interval --output out.csv"
REPORT = "export work.svrlab --format report --output out.html"
OPTIMISE = "optimise work.svrlab --maximise"
USES = {
    "predict": PREDICT,
    "explain": "predict work.svrlab few.csv --explain",
    "report": REPORT,
    "Python export": "export work.svrlab --format python --output out.py",
    "C export": "export work.svrlab --format c --output out.c",
}
MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# Memory that is taken and given back in smaller amounts doesn't show in the peak.
LEAST_MEGABYTES = 10


@dataclass(frozen=True)
class Case:
    """`table` and `commands` are given the size. A command whose name is empty only prepares for the others."""

    few: int
    table: object
    commands: object


CASES = {
    "inputs": Case(500, lambda size: measurements(200, size), lambda _: {"fit": FIT, **USES}),
    "optimised inputs": Case(20, lambda size: measurements(200, size), lambda _: {"": FIT, "optimise": OPTIMISE}),
    "channels": Case(200, lambda size: spectra(100, size), lambda _: {"fit": FIT, "report": REPORT}),
    "levels": Case(
        50,
        lambda size: measurements(10_000, levels=size),
        lambda _: {"fit": FIT, "optimise": OPTIMISE, **USES},
    ),
    "levels for rivals": Case(50, lambda size: measurements(1500, levels=size), lambda _: {"rivals": RIVALS}),
    "sensors": Case(5, lambda size: log(11_000, size), lambda _: {"fit": FIT}),
    "specimens": Case(300, replicates, lambda _: {"fit": FIT, "predict": PREDICT, "report": REPORT}),
    "held-out groups": Case(
        50, lambda size: measurements(2000, groups=size), lambda _: {"fit": f"{FIT} --group batch", "predict": PREDICT}
    ),
    "fitted groups": Case(
        2,
        lambda size: measurements(40 * size, 5, groups=size),
        lambda _: {"fit": f"{FIT} --by batch", "predict": PREDICT, "report": REPORT},
    ),
    "targets": Case(
        2,
        lambda size: measurements(40, 5, targets=size),
        lambda size: {"fit": f"{FIT} --target {','.join(target_names(size))}", "predict": PREDICT, "report": REPORT},
    ),
    "predicted rows": Case(20_000, measurements, lambda _: {"": FIT.replace("data", "tall"), "predict": PREDICT}),
}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE


def _measured(line):
    command("fit", "tiny.csv", "--no-validate")  # a copy of a process starts with none of its code in memory
    before, (time, silence) = peak_megabytes(), command(*line.split())
    return time, max(peak_megabytes() - before, LEAST_MEGABYTES), silence


def costs(case, size):
    """Each command runs in a copy of this process, since a peak can't be reset."""
    table, found = case.table(size), {}
    saved(table, "data.csv")
    saved(table[:2], "few.csv")
    for name, line in case.commands(size).items():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            found[name] = pool.apply(_measured, (line,))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    names = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in ("tiny", "data", "few"):
            saved(measurements(30), f"{name}.csv")
        saved(measurements(10_000, seed=1), "tall.csv")
        for line in ("fit tall.csv --no-validate", FIT, RIVALS, OPTIMISE, *USES.values()):  # loads all the code
            command(*line.split())
        print_header("ten times the", "work", "seconds", "ratio", "MB", "ratio", "longest silence")
        for name in names:
            case = CASES[name]
            few, many = costs(case, case.few), costs(case, 10 * case.few)
            for work in filter(None, few):
                (short, small, _), (long, large, silence) = few[work], many[work]
                cells = f"{short:.2f} → {long:.2f}", f"{long / short:.1f}", f"{small:.0f} → {large:.0f}"
                sizes = f"{name}, {case.few:,} → {10 * case.few:,}"
                print_row(sizes, work, *cells, f"{large / small:.1f}", f"{silence:.1f}")


if __name__ == "__main__":
    main()
