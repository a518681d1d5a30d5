"""How many new points the 95% intervals cover, and whether the validated error is the error on new points."""

import argparse

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from tests.benchmarks.tables import add_table_arguments, geometric_mean, read_tables, train_test_splits

DATA_SETS = 50
NOISES = {
    "even Gaussian": lambda rng, x: 0.2 * rng.normal(size=len(x)),
    "even Student t, 3 d.f.": lambda rng, x: 0.1 * rng.standard_t(3, len(x)),
    "tenfold, in a line": lambda rng, x: (0.03 + 0.135 * (x + 1)) * rng.normal(size=len(x)),
    "tenfold, exponentially": lambda rng, x: 0.03 * 10 ** ((x + 1) / 2) * rng.normal(size=len(x)),
}


def trial(train, test):
    """For each test row: whether it lies in its interval, the interval's width, its error, and the validated RMSE."""
    fit = auto_fit(train, Settings())
    validation = validate(fit, Settings())
    lower, upper = interval(Result(fit, Settings(), validation), test.x, 0.95)
    errors = fit.model.predict(test.x) - test.y
    return np.array([(lower <= test.y) & (test.y <= upper), upper - lower, errors, np.full(len(test), validation.rmse)])


def validated_over_true(errors, validated):
    return float(np.sqrt(np.mean(validated**2) / np.mean(errors**2)))


def few_rows_many_inputs(rng, rows):
    """Where tuning overfits most: one of 20 inputs matters."""
    x = rng.uniform(-1, 1, (rows, 20))
    return Samples.of_arrays(x, np.sin(3 * x[:, 0]) + 0.5 * rng.normal(size=rows))


def noisy_sinc(rng, x, noise):
    return Samples.of_arrays(x, 0.9 * np.sinc(10 * x / np.pi) + noise(rng, x))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    parser.add_argument("--rows", type=int, default=200, help="in each generated data set")
    args = parser.parse_args()
    for name, noise in NOISES.items():
        trials = []
        for rng in map(np.random.default_rng, range(DATA_SETS)):
            train, test = (noisy_sinc(rng, x, noise) for x in (rng.uniform(-1, 1, args.rows), np.linspace(-1, 1, 900)))
            trials.append(trial(train, test))
        hits, _, errors, validated = np.stack(trials, axis=1)
        thirds = ", ".join(f"{share:.1%}" for share in hits.mean(axis=0).reshape(3, -1).mean(axis=1))
        ratio = validated_over_true(errors, validated)
        print(f"{name}: {hits.mean():.1%} covered; by thirds of x {thirds}; validated/true {ratio:.2f}", flush=True)

    generators = map(np.random.default_rng, range(DATA_SETS))
    hits, _, errors, validated = np.hstack(
        [trial(*(few_rows_many_inputs(rng, n) for n in (60, 900))) for rng in generators]
    )
    print(f"60 rows, 20 inputs: {hits.mean():.1%} covered; validated/true {validated_over_true(errors, validated):.2f}")

    ratios = []
    print(f"{'table':20}{'covered':>9}{'mean width':>12}{'over sd of y':>14}{'validated/true':>16}")
    for name, samples in read_tables(args):
        hits, widths, errors, validated = np.hstack([trial(train, test) for train, test in train_test_splits(samples)])
        ratios.append(validated_over_true(errors, validated))
        width = widths.mean()
        print(f"{name:20}{hits.mean():9.1%}{width:12.3g}{width / samples.y.std():14.2f}{ratios[-1]:16.2f}", flush=True)
    print(f"Validated over true RMSE: geometric mean {geometric_mean(ratios):.3f}, least {min(ratios):.3f}")


if __name__ == "__main__":
    main()
