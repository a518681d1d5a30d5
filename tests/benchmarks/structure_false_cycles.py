"""Series that have no cycle, and how often the automatic fit finds one."""

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit

SEEDS = {"tuning": range(20), "report": range(1000, 1020)}
LENGTHS = (60, 300)


def noise(rng, length):
    return rng.normal(size=length)


def walk(rng, length):
    return rng.normal(size=length).cumsum()


def curve(rng, length):
    """A growth, a step or a peak, with noise of a twentieth of its height."""
    along = (np.linspace(0, 1, length) - rng.uniform(0.3, 0.7)) / rng.uniform(0.1, 0.3)
    shape = (np.exp(along / 2), np.tanh(along), np.exp(-(along**2) / 2))[rng.integers(3)]
    return shape / np.ptp(shape) + 0.05 * rng.normal(size=length)


KINDS = {"noise": noise, "walk": walk, "curve": curve}


def series(kind, length, seed):
    """Monthly, in decimal years, so that a search which favours the year is tempted."""
    return Samples.of_arrays(2000 + np.arange(length) / 12, KINDS[kind](np.random.default_rng(seed), length))


def has_cycle(fit):
    return any(term.name == "periodic" for term in fit.model.plan.kernel.terms)


def show(kinds, which, skipped):
    seeds, counts = SEEDS[which], []
    for kind in kinds:
        for length in LENGTHS:
            fits = (auto_fit(series(kind, length, seed), Settings(), skipped=skipped) for seed in seeds)
            found = [seed for seed, fit in zip(seeds, fits, strict=True) if has_cycle(fit)]
            counts.append(len(found))
            print(f"{kind:6}{length:4} points: a cycle in {len(found)} of {len(seeds)} seeds", found or "", flush=True)
    print(f"At worst {max(counts)} of {len(seeds)}")
