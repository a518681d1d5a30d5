"""What each stage of the search is worth: the error on dirty data with that stage left out, over the error with it.

Each kind of data has a known truth. Its error is in units of the local noise, so that quiet rows count too.
"""

import argparse

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import STAGE_NAMES, auto_fit
from tests.benchmarks import designs
from tests.benchmarks.standard_curves import Assay, Family
from tests.benchmarks.tables import geometric_mean

NEW = 400


def wave(x):
    return np.sin(4 * x[:, 0])


def evenly(rng, shape):
    return rng.uniform(-1, 1, shape)


def gaussian(rng, truth, x):
    return truth + 0.1 * rng.normal(size=len(x))


def table(function, rows, inputs, measure=gaussian, draw=evenly, size=lambda truth, x: 1.0):
    """A kind of data: from a generator to the samples, new inputs, the truth there and the size of the noise."""

    def make(rng):
        x, new = draw(rng, (rows, inputs)), draw(rng, (NEW, inputs))
        return Samples.of_arrays(x, measure(rng, function(x), x)), new, function(new), size(function(new), new)

    return make


def spoilt(share, change):
    def measure(rng, truth, x):
        y, chosen = gaussian(rng, truth, x), rng.permutation(len(x))[: max(round(share * len(x)), 1)]
        y[chosen] = change(rng, y[chosen])
        return y

    return measure


def proportional(rng, truth, x):
    return truth * np.exp(0.15 * rng.normal(size=len(x)))


def growing(x):
    return 0.02 * 30 ** ((x[:, 0] + 1) / 2)


def lognormal(rng, shape):
    return np.exp(1.5 * rng.normal(size=shape))


def assay(*family):
    def make(rng):
        made = Assay(Family(*family), int(rng.integers(2**30)))
        return (
            Samples.of_arrays(made.x, made.y),
            made.between[:, None],
            made.truth(made.between),
            made.noise(made.between),
        )

    return make


def design(draw):
    def make(rng):
        train, new = draw(rng)
        return train, new.x, new.y, 1.0

    return make


def short_curve_with_an_outlier(rng):
    x, new = np.linspace(0, 1, 9), np.linspace(0, 1, NEW)
    y = x / (0.3 + x) + 0.02 * rng.normal(size=9)
    y[rng.integers(1, 8)] += rng.choice([-0.8, 0.8])
    return Samples.of_arrays(x, y), new[:, None], new / (0.3 + new), 1.0


def with_codes_in_an_input(rng):
    samples, *rest = table(wave, 150, 2)(rng)
    samples.x[:4, 0] = -9999
    return samples, *rest


def narrow_peak(x):
    return np.sin(3 * x[:, 0]) + 2 * np.exp(-(((x[:, 0] - 0.3) / 0.0007) ** 2))


def tall_with_a_peak(rng):
    x, new = np.linspace(-1, 1, 12_000)[:, None], np.linspace(-1, 1, 4001)[:, None]
    return Samples.of_arrays(x, gaussian(rng, narrow_peak(x), x)), new, narrow_peak(new), 1.0


def forecast(rng):
    months, later = np.arange(96.0), np.arange(96.0, 120)
    truth, y = (0.02 * t + np.sin(2 * np.pi * t / 12) + 0.4 * (t % 12 == 11) for t in (later, months))
    return Samples.of_arrays(months, gaussian(rng, y, months)), later[:, None], truth, 1.0


KINDS = {
    "clean curve": table(wave, 150, 1),
    "clean plane": table(lambda x: x @ [1, -0.5, 0.2, 0], 40, 4),
    "clean surface": table(lambda x: np.sin(3 * x).prod(axis=1), 900, 3),
    "steps": table(lambda x: np.sign(x[:, 0]) + (x[:, 1] > 0.3), 300, 3),
    "plateaus": table(lambda x: np.tanh(12 * x[:, 0]), 120, 1),
    "useless inputs": table(lambda x: np.sin(2 * x[:, 0] * x[:, 1] + x[:, 0]), 120, 12),
    "one bend among 200 inputs": table(wave, 200, 200),
    "outliers": table(wave, 200, 2, spoilt(0.08, lambda rng, y: y + rng.uniform(1, 6, len(y)))),
    "one outlier in 9": short_curve_with_an_outlier,
    "codes": table(wave, 150, 2, spoilt(0.03, lambda rng, y: 9999.0)),
    "codes in an input": with_codes_in_an_input,
    "1,000 rows of 6 inputs": table(lambda x: np.sin(2 * x).sum(axis=1) + np.sin(3 * x[:, 0] * x[:, 1]), 1000, 6),
    "flat, then rising": table(lambda x: np.maximum(x[:, 0], 0) ** 2, 100, 1),
    "smooth, many inputs": table(lambda x: np.sin(x @ [1, 0.8, -0.6, 0.4, 0.3]), 70, 5),
    "heavy tails": table(wave, 400, 1, lambda rng, truth, x: truth + 0.1 * rng.laplace(size=len(x))),
    "light tails": table(wave, 400, 1, lambda rng, truth, x: truth + rng.uniform(-0.2, 0.2, len(x))),
    "skewed inputs": table(lambda x: np.log(x[:, 0]) + np.sin(np.log(x[:, 1])), 200, 2, draw=lognormal),
    "skewed target": table(
        lambda x: np.exp(3 * x[:, 0] + np.sin(3 * x[:, 1])), 200, 2, proportional, size=lambda y, x: y
    ),
    "power law": table(lambda x: x[:, 0] ** 0.75 * x[:, 1] ** 0.5, 40, 3, proportional, lognormal, lambda y, x: y),
    "counts": table(lambda x: np.exp(x[:, 0]), 600, 2, lambda rng, truth, x: rng.exponential(truth)),
    "varying noise": table(
        wave, 300, 1, lambda rng, y, x: y + growing(x) * rng.normal(size=len(x)), size=lambda y, x: growing(x)
    ),
    "few rows, many inputs": table(lambda x: np.sin(2 * x).sum(axis=1), 80, 4),
    "separate effects": table(lambda x: np.cos(4 * x).sum(axis=1), 150, 6),
    "forecast": forecast,
    "narrow peak": tall_with_a_peak,
    "dilution series": assay("sigmoid", True, False),
    "proportional noise": assay("straight", True, True),
    "specimens": design(designs.standards),
    "scans": design(designs.scans),
    "runs": design(designs.runs),
}


def error(kind, seeds, skipped=()):
    squares = []
    for seed in seeds:
        samples, new, truth, size = KINDS[kind](np.random.default_rng(seed))
        predicted = auto_fit(samples, Settings(), skipped=skipped).model.predict(new)
        squares.append(np.mean(((predicted - truth) / size) ** 2))
    return float(np.sqrt(np.mean(squares)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1008), metavar=("FIRST", "STOP"))
    seeds = range(*parser.parse_args().seeds)
    whole = {kind: error(kind, seeds) for kind in KINDS}
    print(f"{'without':24}{'all kinds':>10}  {'worst':34}best")
    for stage in STAGE_NAMES:
        ratios = {kind: error(kind, seeds, [stage]) / whole[kind] for kind in KINDS}
        worst, best = max(ratios, key=ratios.get), min(ratios, key=ratios.get)
        mean = geometric_mean(list(ratios.values()))
        print(f"{stage:24}{mean:10.3f}  {ratios[worst]:<7.3g}{worst:27}{ratios[best]:.2f} {best}", flush=True)


if __name__ == "__main__":
    main()
