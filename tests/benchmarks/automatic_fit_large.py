"""The whole `fit` command against CatBoost's default, each in a process of its own with all the cores.

`tables` takes the real tall tables of the structure benchmark, which FOLDER keeps. The other parts generate theirs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from svr_lab.engine.storage.project_file import open_project
from svr_lab.resources.packaging import ROOT
from tests.benchmarks.feature_timing import print_header, print_row
from tests.benchmarks.structure import cases
from tests.benchmarks.structure_data import SETS
from tests.benchmarks.structure_tables import MOST_TRAINING_ROWS
from tests.benchmarks.tables import geometric_mean

CATBOOST = """
import json, sys, time
import pandas as pd
from catboost import CatBoostRegressor
table = pd.read_csv(sys.argv[1])
x, y = table.iloc[:, :-1], table.iloc[:, -1]
labels = list(x.select_dtypes(exclude="number"))
x = x.astype(dict.fromkeys(labels, str)).fillna(dict.fromkeys(labels, ""))
began = time.perf_counter()
model = CatBoostRegressor(cat_features=labels, verbose=False, allow_writing_files=False).fit(x, y)
seconds = time.perf_counter() - began
print(json.dumps([seconds, [model.predict(pd.read_csv(path)).tolist() for path in sys.argv[2:]]]))
"""


def smooth(x):
    return np.exp(-(x[:, 0] ** 2)) * np.cos(x[:, 1]) + np.tanh(x[:, 2] * x[:, 3] / 2) + x[:, 4] / 2 + np.sin(x[:, 5])


def kinked(x):
    return np.maximum(x[:, 0], x[:, 1]) + (x[:, 2] > 0.3) * np.tanh(x[:, 3]) + np.abs(x[:, 4] + x[:, 5]) / 2


def coupled(x):
    return np.sin(x[:, :4].sum(axis=1)) * np.cos(x[:, 4] - x[:, 5]) + np.hypot(x[:, 6] - x[:, 0], x[:, 7]) / 2


def seasons(x):
    days = x[:, 0]
    return 5 * np.sqrt(days / 1000 + 1) + 2 * np.cos(2 * np.pi * days / 365.25) + np.sin(2 * np.pi * days) ** 3


def seasons_and_weather(x):
    knots = np.arange(0, 1001, 0.1)
    return seasons(x) + np.interp(x[:, 0], knots, np.random.default_rng(2).normal(0, 0.05, len(knots)).cumsum())


NOISE = 0.25


def run(*arguments):
    """Seconds, peak MB and output."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments[-2:]} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024, output


def fit(path, *options):
    return run(ROOT / "main.py", "fit", path, "--json", *options)


def catboost(*paths):
    """The seconds of the whole process and of its fit alone, and its predictions."""
    whole, _, output = run("-c", CATBOOST, *paths)
    return whole, *json.loads(output)


def tall_frames(args):
    if args.tables:
        found = ((path.stem, pd.read_csv(path)) for path in sorted(args.tables.glob("*.csv")))
        return [(name, table) for name, table in found if len(table) >= 5000]
    return [(case.name.split("/")[1], case.source.frame()) for case in cases(args.folder, "tall", args.set, args.only)]


def real_tables(args, path):
    print_header("table", "rows × inputs", "`--no-validate`, s", "CatBoost's fit, s", "ratio", "validated over not")
    ratios = []
    for name, table in tall_frames(args):
        table = table.dropna(subset=table.columns[-1])
        table = table.sample(min(len(table), MOST_TRAINING_ROWS), random_state=0).sort_index()
        table.to_csv(path, index=False)
        target = ("--target", table.columns[-1])
        ours, validated = fit(path, *target, "--no-validate")[0], fit(path, *target)[0]
        whole, peer, _ = catboost(path)
        ratios.append((ours / peer, validated / ours, ours / whole))
        size = f"{len(table):,} × {table.shape[1] - 1}"
        print_row(name, size, *(f"{each:.2f}" for each in (ours, peer, *ratios[-1][:2])))
    means = [geometric_mean(each) for each in zip(*ratios, strict=True)]
    print_row("**geometric mean**", "", "", "", f"**{means[0]:.2f}**", f"**{means[1]:.2f}**")
    print(f"\nOver CatBoost's whole process: {means[2]:.2f}")


def write(path, x, y=None):
    table = pd.DataFrame(x).add_prefix("x")
    (table if y is None else table.assign(y=y)).to_csv(path, index=False, float_format="%.8g")


def generated_fit(path, function, x, new):
    """Seconds, peak MB, the distance from the true function in σ of the noise, and the solver."""
    write(path, x, function(x) + np.random.default_rng(1).normal(0, NOISE, len(x)))
    project = path.with_suffix(".svrlab")
    project.unlink(missing_ok=True)
    seconds, memory, _ = fit(path, "--no-validate", "--save", project)
    found = open_project(project).result.fit
    return f"{seconds:.1f}", f"{memory:,.0f}", miss(found.model.predict(new), function(new)), found.solver


def miss(predicted, true):
    return f"{np.sqrt(np.mean((predicted - true) ** 2)) / NOISE:.3f}"


def million(args, path):
    print_header("function", "seconds", "peak MB", "error", "solver", "error of 100,000", "CatBoost, s", "its error")
    x, new = np.split(np.random.default_rng(0).normal(size=(1_020_000, 8)), [1_000_000])
    write(unseen := path.with_name("new.csv"), new)
    for function in (smooth, kinked, coupled):
        if not args.only or function.__name__ in args.only:
            sampled = generated_fit(path, function, x[:100_000], new)[2]
            whole = generated_fit(path, function, x, new)
            _, seconds, (predicted,) = catboost(path, unseen)
            print_row(function.__name__, *whole, sampled, f"{seconds:.1f}", miss(np.array(predicted), function(new)))


def logs(args, path):
    print_header("log of 1,000 days", "rows", "seconds", "peak MB", "error", "solver")
    new = np.random.default_rng(0).uniform(0, 1000, (20_000, 1))
    for function in (seasons, seasons_and_weather):
        for rows in (100_000, 1_000_000) if not args.only or function.__name__ in args.only else ():
            days = np.linspace(0, 1000, rows, endpoint=False)[:, None]
            print_row(function.__name__.replace("_", " "), f"{rows:,}", *generated_fit(path, function, days, new))


PARTS = {"tables": real_tables, "million": million, "logs": logs}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--set", choices=SETS, default="tuning")
    parser.add_argument("--tables", type=Path, help="CSV files with the target last, in place of a set")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write(path, *np.random.default_rng(0).normal(size=(2, 3000)))
        fit(path)  # so that nothing is compiled while it is timed
        for part in args.part:
            PARTS[part](args, path)
            print()


if __name__ == "__main__":
    main()
