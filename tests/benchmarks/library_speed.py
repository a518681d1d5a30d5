"""svr_lab's SVR against scikit-learn's: a GridSearchCV on 3,000 rows, and the cost of the smallest calls."""

import time
import timeit
from functools import partial

import numpy as np
from sklearn import svm
from sklearn.datasets import make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import svr_lab
from tests.benchmarks.solver_tables import eight_inputs

ROWS = 3000
# name: (the estimator, the data, the grid, the folds)
SEARCHES = {
    "RBF, C 0.1 to 100": ("SVR", "friedman", {"C": [0.1, 1, 10, 100], "gamma": [0.01, 0.1, 1]}, 5),
    "RBF, C 0.1 to 10": ("SVR", "eight", {"C": [0.1, 1, 10], "epsilon": [0.05, 0.2]}, 5),
    "ν, RBF, C 1 and 10": ("NuSVR", "eight", {"C": [1, 10], "nu": [0.25, 0.5]}, 3),
    "linear and polynomial": ("SVR", "friedman", {"C": [1, 10], "kernel": ["linear", "poly"]}, 3),
    "sigmoid": ("SVR", "friedman", {"C": [0.1, 1], "kernel": ["sigmoid"]}, 3),
}


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def searched(kind, grid, folds, x, y):
    steps = {f"{kind.__name__.lower()}__{name}": values for name, values in grid.items()}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), steps, cv=folds)
    began = clocks()
    return search.fit(x, y).cv_results_["mean_test_score"], clocks() - began


def searches():
    tables = {"friedman": make_friedman1(ROWS, noise=1, random_state=0), "eight": eight_inputs(ROWS)}
    print(f"| search on {ROWS:,} rows | fits | ours, s | scikit-learn, s | faster by | in CPU time | R² differs by |")
    print("|---" * 7 + "|")
    for name, (estimator, table, grid, folds) in SEARCHES.items():
        run = partial(searched, grid=grid, folds=folds, x=tables[table][0], y=tables[table][1])
        run(getattr(svr_lab, estimator))  # loads the compiled code
        (ours, seconds), (theirs, peer) = (run(getattr(home, estimator)) for home in (svr_lab, svm))
        cells = (len(ours) * folds + 1, f"{seconds[0]:.2f}", f"{peer[0]:.1f}", *map("{:.1f}×".format, peer / seconds))
        print(f"| {name} | {' | '.join(map(str, cells))} | {np.abs(ours - theirs).max():.0e} |", flush=True)


def smallest_calls():
    x, y = eight_inputs(50)
    print("\n| call | ours, µs | scikit-learn, µs | ratio |\n" + "|---" * 4 + "|")
    for estimator in ("SVR", "NuSVR"):
        models = [getattr(home, estimator)().fit(x, y) for home in (svr_lab, svm)]
        for name, calls in (
            ("fitting 50 rows", [partial(model.fit, x, y) for model in models]),
            ("predicting one row", [partial(model.predict, x[:1]) for model in models]),
        ):
            # In turns, so that a busy moment slows both.
            ours, theirs = np.median([[timeit.timeit(call, number=10) for call in calls] for _ in range(50)], axis=0)
            print(f"| {estimator}, {name} | {ours * 1e5:.0f} | {theirs * 1e5:.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    searches()
    smallest_calls()
