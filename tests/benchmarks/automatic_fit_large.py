"""The whole automatic fit of 20,000 rows against one LIBSVM fit at its usual settings, and of more rows alone."""

import argparse
import time

from sklearn.preprocessing import scale
from sklearn.svm import SVR

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.synthetic import draw
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.benchmarks.tables import add_table_arguments, read_tables

ROWS = 20_000
FUNCTIONS = ("sinc", "friedman")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    cases = [(name, samples) for name, samples in read_tables(parser.parse_args()) if len(samples) >= ROWS]
    cases += [(name, Samples.of_arrays(*draw(Recipe(name, rows=ROWS)))) for name in FUNCTIONS]
    auto_fit(Samples.of_arrays(*draw(Recipe())), Settings())
    for name, samples in cases:
        fit = auto_fit(samples, Settings())
        began = time.perf_counter()
        SVR(gamma=1 / samples.x.shape[1], cache_size=2000).fit(scale(samples.x), scale(samples.y))
        peer = time.perf_counter() - began
        print(f"{name}: automatic fit {fit.seconds:.2f} s, one LIBSVM fit {peer:.2f} s", flush=True)
    for name in FUNCTIONS:
        for rows in (100_000, 1_000_000):
            fit = auto_fit(Samples.of_arrays(*draw(Recipe(name, rows=rows))), Settings())
            print(f"{name}, {rows:,} rows: {fit.seconds:.2f} s, fitted to {len(fit.samples):,}", *fit.notes, flush=True)


if __name__ == "__main__":
    main()
