"""Reading standard curves backwards: how often the intervals hold the true value, and how often the LOD is detected.

Given a CSV of R's DNase data (Run, conc, density), it also compares each run with a four-parameter logistic.
"""

import argparse
import csv
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, logit

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.insight.calibration import is_calibration, read_backwards
from svr_lab.engine.insight.detection import limits_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from tests.benchmarks.standard_curves import CURVES, FAMILIES, Assay

READINGS = (1, 3)


def calibrated(x, y):
    fit = auto_fit(Samples.of_arrays(x, y), Settings())
    return Result(fit, Settings(), validate(fit, Settings()))


def share_held(result, true, measured, readings):
    held = np.zeros(len(true), bool)
    for reading in read_backwards(result, measured, 0.95, counts=np.full(len(true), readings)):
        held[reading.place] |= reading.lower <= true[reading.place] <= reading.upper
    return held.mean()


def assay_coverage(assay):
    """For each number of readings, of unknowns between the standards."""
    result, true = calibrated(assay.x, assay.y), assay.between
    return [share_held(result, true, np.mean([assay.measure(true) for _ in range(n)], axis=0), n) for n in READINGS]


def specimen_coverage(seed):
    """Eight standards on a line, each off by 0.5 and read three times to 0.05. The last share is forwards."""
    rng = np.random.default_rng(seed)

    def measure(x, readings):
        return (2 * x + rng.normal(0, 0.5, len(x)))[:, None] + rng.normal(0, 0.05, (len(x), readings))

    levels, true = np.arange(1.0, 9), rng.uniform(1, 8, 200)
    result = calibrated(np.repeat(levels, 3), measure(levels, 3).ravel())
    (lower, upper), new = interval(result, true[:, None], 0.95), measure(true, max(READINGS))
    backwards = [share_held(result, true, new[:, :n].mean(axis=1), n) for n in READINGS]
    return [*backwards, np.mean((lower <= new[:, 0]) & (new[:, 0] <= upper))]


def detection_margin(assay):
    """The true signal at the LOD over the least that has both error rates at 5%. Below 1, the LOD flatters."""
    x = np.r_[np.zeros((assay.x == assay.x[0]).sum()) + 1e-300, assay.x]
    result = calibrated(np.where(x > 1e-300, x, 0), assay.measure(x))
    if not is_calibration(result.fit) or np.isnan(limit := limits_of(result).detection):
        return np.nan
    at = np.array([1e-300, max(limit, 1e-300)])
    return np.ptp(assay.truth(at)) / (1.645 * assay.noise(at).sum())


def logistic_reading(x, y, measured):
    def curve(p):
        return p[0] + (p[1] - p[0]) * expit(p[3] * (np.log(x) - p[2]))

    p = least_squares(lambda p: curve(p) - y, [y.min(), 1.3 * y.max(), np.log(np.median(x)), 1.0]).x
    return np.exp(p[2] + logit((measured - p[0]) / (p[1] - p[0])) / p[3])


def compare_runs(path):
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    print("run  rises  intervals  from the logistic, at each standard's mean reading (%)       LOD    LOQ")
    gaps, misses = [], []
    for run in dict.fromkeys(row["Run"] for row in rows):
        x, y = np.array([[float(row["conc"]), float(row["density"])] for row in rows if row["Run"] == run]).T
        result, means = calibrated(x, y), np.array([y[x == level].mean() for level in np.unique(x)])
        readings, limits = read_backwards(result, means, 0.95), limits_of(result)
        ours, theirs = np.array([each.x for each in readings]), logistic_reading(x, y, means)
        gaps.append(100 * (ours / theirs - 1))
        misses.append(100 * np.abs([ours, theirs] / np.unique(x) - 1))
        bounded = sum(np.isfinite(each.upper - each.lower) for each in readings)
        each_gap = "".join(f"{gap:7.1f}" for gap in gaps[-1])
        rises = is_calibration(result.fit)
        print(f"{run:>3}{rises!s:>7}{bounded:9}  {each_gap}{limits.detection:9.3f}{limits.quantification:7.3f}")
    sizes = np.abs(gaps)
    print(f"Median {np.nanmedian(sizes):.1f}%; {(sizes <= 8).sum()} of {sizes.size} within 8%")
    print("Worst at each standard:", ", ".join(f"{each:.1f}%" for each in sizes.max(axis=0)))
    for name, miss in zip(("ours", "the logistic"), np.nanmean(misses, axis=0), strict=True):
        print(f"Mean miss of the nominal values, {name}:", ", ".join(f"{each:.1f}%" for each in miss))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dnase", type=Path, nargs="?", help="a CSV file of the DNase data")
    parser.add_argument("--seeds", type=int, nargs=2, default=(2000, 2010), metavar=("FIRST", "STOP"))
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    if args.dnase:
        compare_runs(args.dnase)
    seeds, all_held = range(*args.seeds), []
    print(f"{'95% intervals hold, for':24}{'1 reading':>10}{'3 readings':>12}")
    for curve in CURVES:
        held = [assay_coverage(Assay(family, seed)) for family in FAMILIES if family.curve == curve for seed in seeds]
        all_held += held
        print("{:24}{:10.1%}{:12.1%}".format(curve, *np.mean(held, axis=0)), flush=True)
    print("{:24}{:10.1%}{:12.1%}".format("all curves", *np.mean(all_held, axis=0)))
    shared = [specimen_coverage([seed, part]) for seed in seeds for part in range(8)]
    print("{:24}{:10.1%}{:12.1%}  (forwards {:.1%})".format("specimens that scatter", *np.mean(shared, axis=0)))

    rising = [family for family in FAMILIES if family.curve in ("saturating", "sigmoid", "straight")]
    margins = np.array([detection_margin(Assay(family, seed)) for family in rising for seed in seeds])
    low, middle, high = np.nanquantile(margins, (0.1, 0.5, 0.9))
    print(f"Signal at the LOD over the ideal, with a blank: median {middle:.2f}, 80% within {low:.2f} to {high:.2f}")

    assay = Assay(FAMILIES[0], 0)
    result, measured = calibrated(assay.x, assay.y), assay.measure(np.resize(assay.between, 10_000))
    began = time.perf_counter()
    read_backwards(result, measured, 0.95)
    print(f"10,000 unknowns with intervals: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
