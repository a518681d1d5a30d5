"""Designs in which rows are not independent: the validated error against the true one, and the intervals."""

import argparse

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

NEW = 300


def standards(rng, between=0.5, count=8):
    """Standards on a line, each off by its own error and read three times."""

    def read(x, readings):
        y = np.repeat(2 * x + between * rng.normal(size=len(x)), readings)
        return Samples.of_arrays(np.repeat(x, readings), y + 0.05 * rng.normal(size=len(y)))

    return read(np.arange(1.0, count + 1), 3), read(rng.uniform(1, count, NEW), 1)


def no_signal(rng):
    def read(count, readings):
        y = np.repeat(rng.normal(size=count), readings)
        return Samples.of_arrays(
            np.repeat(rng.uniform(size=(count, 3)), readings, 0), y + 0.1 * rng.normal(size=len(y))
        )

    return read(30, 3), read(NEW, 1)


def scans(rng):
    """Spectra of four bands, each scanned three times. One reference value, with its own error, goes with all three."""
    bands = np.exp(-(((np.linspace(0, 1, 60) - np.array([[0.2], [0.4], [0.6], [0.8]])) / 0.1) ** 2))

    def read(count, readings):
        amounts = rng.normal(size=(count, 4))
        x, y = np.repeat(amounts @ bands, readings, 0), amounts[:, 0] + 0.8 * rng.normal(size=count)
        return Samples.of_arrays(x + 0.002 * rng.normal(size=x.shape), np.repeat(y, readings))

    return read(20, 3), read(NEW, 1)


def runs(rng):
    """Decays at five temperatures, each run with an offset of its own."""

    def read(temperatures, times):
        x = np.array([(temperature, time) for temperature in temperatures for time in times])
        offsets = np.repeat(0.04 * rng.normal(size=len(temperatures)), len(times))
        y = np.exp(-x[:, 1] * 0.2 * np.exp((x[:, 0] - 40) / 40)) + offsets + 0.004 * rng.normal(size=len(x))
        return Samples.of_arrays(x, y)

    return read(np.linspace(20, 60, 5), np.linspace(0, 10, 30)), read(rng.uniform(20, 60, 60), np.linspace(0, 10, 5))


def independent(rows, inputs):
    def design(rng):
        x = rng.uniform(-1, 1, (rows + NEW, inputs))
        samples = Samples.of_arrays(x, np.sin(2 * x[:, 0]) + 0.2 * rng.normal(size=len(x)))
        return samples.take(np.arange(rows)), samples.take(np.arange(rows, len(x)))

    return design


DESIGNS = {
    "8 standards, each off by its own error": standards,
    "8 standards with no error of their own": lambda rng: standards(rng, 0.0),
    "5 standards, each off by its own error": lambda rng: standards(rng, count=5),
    "30 specimens with no signal": no_signal,
    "20 spectra, scanned three times": scans,
    "5 runs of 30 times": runs,
    **{
        f"{rows} independent rows × {inputs}": independent(rows, inputs)
        for rows, inputs in ((8, 1), (20, 1), (12, 3), (30, 3))
    },
}


def measure(design, seeds):
    """The validated error over the true one, and the share of new specimens that the 95% intervals hold."""
    validated, true, covered = [], [], []
    for seed in seeds:
        train, new = design(np.random.default_rng(seed))
        fit = auto_fit(train, Settings())
        result = Result(fit, Settings(), validate(fit, Settings()))
        lower, upper = interval(result, new.x, 0.95)
        validated.append(result.validation.rmse**2)
        true.append(np.mean((fit.model.predict(new.x) - new.y) ** 2))
        covered.append(np.mean((lower <= new.y) & (new.y <= upper)))
    return float(np.sqrt(np.mean(validated) / np.mean(true))), float(np.mean(covered)), float(np.sqrt(np.mean(true)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1100), metavar=("FIRST", "STOP"))
    parser.add_argument("--only", default="", metavar="WORDS", help="just the designs whose names hold these")
    args = parser.parse_args()
    print(f"{'':42}{'validated/true':>15}{'covered':>9}{'true RMSE':>11}")
    for name, design in DESIGNS.items():
        if args.only not in name:
            continue
        ratio, covered, true = measure(design, range(*args.seeds))
        print(f"{name:42}{ratio:15.2f}{covered:9.1%}{true:11.3f}", flush=True)


if __name__ == "__main__":
    main()
