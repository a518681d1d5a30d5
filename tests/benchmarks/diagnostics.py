"""How often the backward intervals, the suspect list and the extrapolation mark are right, and what diagnosis costs."""

import argparse
import time

import numpy as np

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.synthetic import draw
from svr_lab.engine.insight.calibration import read_backwards
from svr_lab.engine.insight.contour import contour_figure
from svr_lab.engine.insight.extrapolation import beyond_range, unlike_fitted_rows
from svr_lab.engine.insight.importance import input_importance
from svr_lab.engine.insight.residual_checks import find_suspects
from svr_lab.engine.insight.sweeps import map_settings, sweep_epsilon
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.result import Result

ROWS = 100


def validated(x, y):
    fit = auto_fit(Samples.of_arrays(x, y), Settings())
    return Result(fit, Settings(), validate(fit, Settings()))


def saturating(rng, rows):
    x = rng.uniform(0, 10, rows)
    return x, x / (4 + x) + rng.normal(0, 0.01, rows)


def accuracy(trials):
    held, false_alarms, caught, marked = [], [], [], []
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        x, y = saturating(rng, ROWS)
        result = validated(x, y)
        false_alarms.append(len(find_suspects(result).rows) > 0)
        for true, measured in zip(*saturating(rng, 40), strict=True):
            held.append(any(r.lower <= true <= r.upper for r in read_backwards(result, np.array([measured]), 0.95)))
        y[:3] += [0.08, -0.08, 0.08]
        caught += list(np.isin([1, 2, 3], find_suspects(validated(x, y)).rows))
        old, new = np.split(rng.normal(size=(2000, 5)) @ rng.normal(size=(5, 5)), [500])
        samples = Samples.of_arrays(old, np.zeros(500))
        marked.append(np.mean(beyond_range(samples, new).any(axis=1) | unlike_fitted_rows(samples, new)))
    print(f"95% backward intervals that hold the true x: {np.mean(held):.1%}")
    print(f"clean tables with a suspect row: {sum(false_alarms)} of {trials}")
    print(f"rows moved by 8σ that are listed: {sum(caught)} of {len(caught)}")
    print(f"fresh rows marked as extrapolation, 500 × 5: {np.mean(marked):.1%}")


def speed():
    auto_fit(Samples.of_arrays(*draw(Recipe())), Settings())
    for rows in (500, 20_000):
        fit = auto_fit(Samples.of_arrays(*draw(Recipe("friedman", rows=rows))), Settings())
        result = Result(fit, Settings())
        print(f"{rows:,} rows: automatic fit {fit.seconds:.2f} s")
        for work, *arguments in (
            (input_importance, fit),
            (contour_figure, fit, 0, 1),
            (sweep_epsilon, result),
            (map_settings, result),
        ):
            began = time.perf_counter()
            work(*arguments)
            seconds = time.perf_counter() - began
            print(f"  {work.__name__} {seconds:.2f} s, {seconds / fit.seconds:.2f} of the fit", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("accuracy", "speed"), help="only this part")
    parser.add_argument("--trials", type=int, default=50)
    args = parser.parse_args()
    if args.part != "speed":
        accuracy(args.trials)
    if args.part != "accuracy":
        speed()


if __name__ == "__main__":
    main()
