"""Errors and interval coverage with a tenth of the cells empty, on 200 rows, against dropping or median filling."""

import numpy as np

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

SEEDS, ROWS, NEW_ROWS, EMPTY = 10, 200, 2000, 0.1
COLUMNS = ("σ", "error", "dropped", "medians", "no gaps", "complete", "gappy", "first empty", "untrained")


def twenty_independent(rng, rows):
    x = rng.normal(size=(rows, 20))
    return x, x[:, :5] @ [2, 1.5, 1, 1, 0.5] + np.sin(2 * x[:, 5]) + 0.3 * rng.normal(size=rows)


def ten_related_and_skewed(rng, rows):
    x = rng.normal(size=(rows, 3)) @ np.random.default_rng(1).normal(size=(3, 10)) + 0.3 * rng.normal(size=(rows, 10))
    y = x[:, 0] + np.sin(x[:, 1]) + 0.2 * x[:, 2] ** 2 + 0.2 * rng.normal(size=rows)
    return np.where(np.arange(10) % 2, x, np.exp(x)), y


def friedman(rng, rows):
    x = rng.random((rows, 5))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return x, y + 0.3 * rng.normal(size=rows)


def measured(make, seed):
    rng = np.random.default_rng(seed)
    (x, y), (new, truth) = make(rng, ROWS), make(rng, NEW_ROWS)
    gappy, new_gappy = (np.where(rng.random(each.shape) < EMPTY, np.nan, each) for each in (x, new))
    whole, medians = ~np.isnan(gappy).any(axis=1), np.where(np.isnan(gappy), np.nanmedian(gappy, axis=0), gappy)
    tables = ((gappy, y), (gappy[whole], y[whole]), (medians, y), (x, y))
    fits = [auto_fit(Samples.of_arrays(*table), Settings()) for table in tables]
    own, untrained = (Result(fit, Settings(), validate(fit, Settings())) for fit in (fits[0], fits[-1]))

    def coverage(result, rows, among):
        lower, upper = interval(result, rows[among], 0.95)
        return np.mean((lower < truth[among]) & (truth[among] < upper))

    empty = np.isnan(new_gappy)
    return [
        fits[0].model.plan.noise.sigma,
        *(root_mean_square(fit.model.predict(new) - truth) for fit in fits),
        coverage(own, new, slice(None)),
        coverage(own, new_gappy, empty.any(axis=1)),
        coverage(own, new_gappy, empty[:, 0]),
        coverage(untrained, new_gappy, empty.any(axis=1)),
    ]


def main():
    print("Errors are on complete new rows. The last four are the shares that 95% intervals hold.")
    print(f"{'':24}", *(f"{name:>11}" for name in COLUMNS))
    for make in (twenty_independent, ten_related_and_skewed, friedman):
        means = np.mean([measured(make, seed) for seed in range(SEEDS)], axis=0)
        print(f"{make.__name__:24}", *(f"{value:11.3f}" for value in means), flush=True)


if __name__ == "__main__":
    main()
