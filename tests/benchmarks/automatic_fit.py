"""The automatic fit's test error and time against a 420-fit grid search on scikit-learn, each with all cores."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.benchmarks.tables import add_table_arguments, geometric_mean, read_tables, train_test_splits


def automatic(train):
    return auto_fit(train, Settings()).model.predict


def grid_search(train):
    scaler, centre, spread = StandardScaler().fit(train.x), train.y.mean(), train.y.std()
    grid = {"C": [0.3, 3, 30, 300], "gamma": np.logspace(-2, 2, 7) / train.x.shape[1], "epsilon": [0.01, 0.1, 0.3]}
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(SVR(), grid, cv=folds, scoring="neg_mean_squared_error", n_jobs=-1)
    search.fit(scaler.transform(train.x), (train.y - centre) / spread)
    return lambda x: search.predict(scaler.transform(x)) * spread + centre


def measure(method, splits):
    """The pooled test RMSE, and the mean seconds for a fit."""
    errors, seconds = [], 0.0
    for train, test in splits:
        began = time.perf_counter()
        predict = method(train)
        seconds += time.perf_counter() - began
        errors.append(predict(test.x) - test.y)
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2))), seconds / len(splits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    parser.add_argument("--baseline", type=Path, help="skip the search and take its errors from rmse.NAME.grid here")
    args = parser.parse_args()
    known = json.loads(args.baseline.read_text())["rmse"] if args.baseline else None
    # Load the compiled code and start the search's worker processes before anything is timed.
    warming = Samples.of_arrays(np.arange(30.0), np.random.default_rng(0).normal(size=30).cumsum())
    for method in (automatic,) if known else (automatic, grid_search):
        method(warming)

    ratios, speeds = [], []
    print(f"{'table':20}{'RMSE':>11}{'grid':>11}{'ratio':>7}{'R²':>7}{'ms':>7}{'grid s':>8}{'speed':>7}")
    for name, samples in read_tables(args):
        splits = train_test_splits(samples)
        error, seconds = measure(automatic, splits)
        grid_error, grid_seconds = (known[name]["grid"], np.nan) if known else measure(grid_search, splits)
        r2 = 1 - error**2 / np.concatenate([test.y for _, test in splits]).var()
        ratios.append(error / grid_error)
        speeds.append(grid_seconds / seconds)
        print(
            f"{name:20}{error:11.5g}{grid_error:11.5g}{ratios[-1]:7.3f}{r2:7.3f}"
            f"{1000 * seconds:7.0f}{grid_seconds:8.2f}{speeds[-1]:7.1f}",
            flush=True,
        )
    print(f"Error over the grid's: geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")
    if not known:
        print(f"{geometric_mean(speeds):.1f} times as fast by geometric mean")


if __name__ == "__main__":
    main()
