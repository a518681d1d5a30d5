"""Standard curves of few levels: the error between the standards against the two usual methods, and the intervals.

The usual methods are a four-parameter logistic, weighted by 1/y² where the noise is proportional, and a monotone
spline (PCHIP) through the means, on the scale on which the levels are even. Errors are in units of the local noise.
"""

import argparse
import itertools
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import least_squares
from scipy.special import expit

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from tests.benchmarks.tables import geometric_mean

# Each takes x in (0, 1], the place `at` of its main bend, and a shape `s` near 1.
CURVES = {
    "saturating": lambda x, at, s: x / (at + x),
    "levelling": lambda x, at, s: 1 - np.exp(-x / at),
    "sigmoid": lambda x, at, s: 1 / (1 + (at / x) ** (2 * s)),
    "lopsided sigmoid": lambda x, at, s: (1 + (at / x) ** (2.5 * s)) ** -0.5,
    "straight": lambda x, at, s: x,
    "growth": lambda x, at, s: np.expm1(2.5 * s * x) / np.expm1(2.5 * s),
    "decay": lambda x, at, s: np.exp(-x / at),
    "peak": lambda x, at, s: (x / at * np.exp(1 - x / at)) ** (2 * s),
    "hook": lambda x, at, s: 2 * x / (at + x) / (1 + x * s * 3) ** 1.5,
}
TURNING = ("peak", "hook")
BASELINE = 0.05


@dataclass(frozen=True)
class Family:
    curve: str
    dilution: bool
    proportional: bool

    def __str__(self):
        noise = "proportional" if self.proportional else "constant"
        return f"{self.curve}, {'dilution' if self.dilution else 'even'}, {noise}"


FAMILIES = [Family(*each) for each in itertools.product(CURVES, (False, True), (False, True))]


class Assay:
    """One data set of a family, with 5 to 12 levels and 1 to 4 replicates."""

    def __init__(self, family, seed):
        self.family, self.rng = family, np.random.default_rng([seed, FAMILIES.index(family)])
        rng = self.rng
        count, replicates, lowest = rng.integers(5, 13), rng.integers(1, 5), 10 ** -rng.uniform(1.5, 3)
        self.levels = np.geomspace(lowest, 1, count) if family.dilution else np.linspace(0.02, 1, count)
        self.at = lowest ** rng.uniform(0.35, 0.6) if family.dilution else rng.uniform(0.2, 0.45)
        self.shape, self.size = rng.uniform(0.7, 1.4), 10 ** rng.uniform(-2, -1.4)
        self.x = np.repeat(self.levels, replicates)
        self.y = self.measure(self.x)
        self.between = np.interp(np.linspace(0, count - 1, 200), np.arange(count), self.axis(self.levels))
        self.between = np.exp(self.between) if family.dilution else self.between

    def axis(self, x):
        return np.log(x) if self.family.dilution else x

    def truth(self, x):
        return BASELINE + CURVES[self.family.curve](x, self.at, self.shape)

    def noise(self, x):
        return self.size * (2 * self.truth(x) if self.family.proportional else np.ones(len(x)))

    def measure(self, x):
        return self.truth(x) + self.noise(x) * self.rng.normal(size=len(x))

    def miss(self, predicted):
        return float(np.mean(((predicted - self.truth(self.between)) / self.noise(self.between)) ** 2))

    def spline(self):
        means = [self.y[self.x == level].mean() for level in self.levels]
        return PchipInterpolator(self.axis(self.levels), means)(self.axis(self.between))

    def logistic(self):
        def curve(p, x):
            return p[0] + (p[1] - p[0]) * expit(p[3] * (np.log(x) - p[2]))

        sizes = np.abs(self.y) if self.family.proportional else 1.0
        starts = ([self.y[0], self.y[-1], np.log(middle), 1.0] for middle in np.quantile(self.levels, (0.3, 0.7)))
        fits = [least_squares(lambda p: (curve(p, self.x) - self.y) / sizes, start, max_nfev=200) for start in starts]
        return curve(min(fits, key=lambda fit: fit.cost).x, self.between)


def turns_back(values):
    """The deepest move against the curve's direction, as a share of its range."""
    rising = values * np.sign(values[-1] - values[0])
    return float((np.maximum.accumulate(rising) - rising).max() / (np.ptp(values) or 1))


def measure(family, seeds, intervals=False):
    """Our RMS error and the two others', the share of curves that turn, and the coverage in each third."""
    misses, turned, covered = [], [], []
    for seed in seeds:
        assay = Assay(family, seed)
        fit = auto_fit(Samples.of_arrays(assay.x, assay.y), Settings())
        predicted = fit.model.predict(assay.between[:, None])
        misses.append([assay.miss(each) for each in (predicted, assay.logistic(), assay.spline())])
        turned.append(turns_back(predicted) > 1e-5)
        if intervals:
            lower, upper = interval(Result(fit, Settings(), validate(fit, Settings())), assay.between[:, None], 0.95)
            new = assay.measure(assay.between)
            covered.append([part.mean() for part in np.array_split((lower <= new) & (new <= upper), 3)])
    return np.sqrt(np.mean(misses, axis=0)), float(np.mean(turned)), np.mean(covered or [[np.nan] * 3], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1030), metavar=("FIRST", "STOP"))
    parser.add_argument("--intervals", action="store_true", help="validate each fit too, which takes ten times as long")
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    ratios, turns, coverages = [], {True: [], False: []}, []
    print(f"{'':42}{'ours':>6}{'4PL':>7}{'spline':>7}{'ratio':>7}{'turns':>7}{'covered':>9}")
    for family in FAMILIES:
        errors, turned, covered = measure(family, range(*args.seeds), args.intervals)
        ratios.append(errors[0] / errors[1:].min())
        turns[family.curve in TURNING].append(turned)
        coverages.append(covered)
        figures = f"{errors[0]:6.2f}{errors[1]:7.2f}{errors[2]:7.2f}{ratios[-1]:7.2f}{turned:7.0%}{covered.mean():9.1%}"
        print(f"{family!s:42}{figures}", flush=True)
    print(f"Over the better of the two: geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.2f}")
    print(f"Curves that turn: {np.mean(turns[False]):.1%} of monotone ones, {np.mean(turns[True]):.1%} of the others")
    if args.intervals:
        print("95% intervals hold, by thirds of the range:", ", ".join(f"{each:.1%}" for each in np.mean(coverages, 0)))


if __name__ == "__main__":
    main()
