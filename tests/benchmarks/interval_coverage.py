"""How many new points the 95% prediction intervals cover, on generated data and on tables."""

import argparse

import numpy as np

from engine.data.samples import Samples
from engine.selection.automatic import auto_fit
from engine.selection.intervals import interval
from engine.selection.result import Result
from engine.selection.validation import validate
from engine.svr.settings import Settings
from tests.benchmarks.tables import add_table_arguments, read_tables, train_test_splits

DATA_SETS = 50
NOISES = {
    "even Gaussian": lambda rng, x: 0.2 * rng.normal(size=len(x)),
    "even Student t, 3 d.f.": lambda rng, x: 0.1 * rng.standard_t(3, len(x)),
    "tenfold, in a line": lambda rng, x: (0.03 + 0.135 * (x + 1)) * rng.normal(size=len(x)),
    "tenfold, exponentially": lambda rng, x: 0.03 * 10 ** ((x + 1) / 2) * rng.normal(size=len(x)),
}


def covered(train, test):
    """Whether each test row lies in its interval, and the interval's width."""
    fit = auto_fit(train, Settings())
    lower, upper = interval(Result(fit, Settings(), validate(fit, Settings())), test.x, 0.95)
    return (lower <= test.y) & (test.y <= upper), upper - lower


def noisy_sinc(rng, x, noise):
    return Samples.of_arrays(x, 0.9 * np.sinc(10 * x / np.pi) + noise(rng, x))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    parser.add_argument("--rows", type=int, default=200, help="in each generated data set")
    args = parser.parse_args()
    for name, noise in NOISES.items():
        hits = []
        for rng in map(np.random.default_rng, range(DATA_SETS)):
            train, test = (noisy_sinc(rng, x, noise) for x in (rng.uniform(-1, 1, args.rows), np.linspace(-1, 1, 900)))
            hits.append(covered(train, test)[0])
        thirds = ", ".join(f"{share:.1%}" for share in np.mean(hits, axis=0).reshape(3, -1).mean(axis=1))
        print(f"{name}: {np.mean(hits):.1%} covered; by thirds of x {thirds}", flush=True)

    print(f"{'table':20}{'covered':>9}{'mean width':>12}{'over sd of y':>14}")
    for name, samples in read_tables(args):
        hits, widths = np.hstack([covered(train, test) for train, test in train_test_splits(samples)])
        print(f"{name:20}{hits.mean():9.1%}{widths.mean():12.3g}{widths.mean() / samples.y.std():14.2f}", flush=True)


if __name__ == "__main__":
    main()
