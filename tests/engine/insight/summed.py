"""Sums of terms that are put together by hand, on data whose terms are known."""

import numpy as np

from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.svr.encoding import coded
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform, standardising
from svr_lab.engine.validation.result import Result

START = 18_700 * DAY
NOISE = 0.1


def summed(inputs, x, y, kernel_for, target=None):
    """`kernel_for` is given the inputs' transforms."""
    samples = Samples(inputs, Heading("load", unit="kW"), x, y, np.arange(1, len(y) + 1))
    pairs = zip(inputs, standardising(x), strict=True)
    transforms = tuple(Transform() if heading.kind == "category" else each for heading, each in pairs)
    target = target or standardising(y[:, None])[0]
    plan = Plan(kernel_for(transforms), 10.0, NOISE / 2, coded(inputs), transforms, target, NoiseLevel(NOISE))
    return Result(fit_plan(samples, plan), Settings())


def plant(levels=4, days=60, rows=600):
    """A rise of 0.1 a day, a daily wave of height 2 that peaks at 6:00, heat² / 2, and site / 4 up to the fourth."""
    random = np.random.default_rng(0)
    day, heat, site = np.sort(random.uniform(0, days, rows)), random.uniform(-1, 1, rows), np.arange(rows) % levels
    y = 6 * day / days + 2 * np.sin(2 * np.pi * day) + heat**2 / 2 + site / levels + random.normal(0, NOISE, rows)
    names = tuple(f"<b>{level}" for level in range(levels))
    inputs = (Heading("when", "date"), Heading("heat"), Heading("site", "category", levels=names))

    def kernel(transforms):
        daily = Periodic(period=DAY * transforms[0].gain, columns=(0,))
        return Linear(columns=(0, 1)) + daily + RBF(gamma=0.2, columns=(1,)) + Category(columns=(2,), amplitude=0.1)

    return summed(inputs, np.column_stack([START + day * DAY, heat, site]), y, kernel)
