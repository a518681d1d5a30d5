"""The benchmarks' tables: a folder of CSV files with a header, numbers only and the target last."""

import argparse
from pathlib import Path

import numpy as np

from svr_lab.engine.data.samples import Samples


def add_table_arguments(parser: argparse.ArgumentParser):
    parser.add_argument("folder", type=Path, help="CSV files with a header and the target last")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="just these tables")


def read_tables(args):
    """Each table's name and samples."""
    for path in sorted(args.folder.glob("*.csv")):
        if not args.only or path.stem in args.only:
            values = np.loadtxt(path, delimiter=",", skiprows=1)
            yield path.stem, Samples.of_arrays(values[:, :-1], values[:, -1])


def train_test_splits(samples):
    """Up to 500 rows, four folds whose errors are pooled. Above, at most 1,000 rows to fit and 3,000 to test."""
    order = np.random.default_rng(0).permutation(len(samples))
    if len(samples) <= 500:
        parts = [(np.delete(order, np.s_[fold::4]), order[fold::4]) for fold in range(4)]
    else:
        cut = min(1000, int(0.75 * len(samples)))
        parts = [(order[:cut], order[cut : cut + 3000])]
    return [(samples.take(train), samples.take(test)) for train, test in parts]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
