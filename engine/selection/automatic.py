"""From samples and the settings that the user fixed to a finished fit."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.data.samples import Samples
from engine.progress import Progress
from engine.selection import given
from engine.selection.adjusting import adjusted_plan
from engine.selection.evidence import Rows, climb, evaluate
from engine.selection.folds import thin
from engine.selection.geometry import Geometry
from engine.solvers.solve import warm_up
from engine.svr.encoding import encode
from engine.svr.fit import Fit
from engine.svr.fitting import fit_plan
from engine.svr.noise_level import NoiseLevel
from engine.svr.plan import Plan
from engine.svr.settings import Settings

__all__ = ["adjusted_plan", "auto_fit"]


def auto_fit(
    samples: Samples,
    settings: Settings,
    progress: Progress | None = None,
    on_fit: Callable[[Fit], None] | None = None,
) -> Fit:
    warm_up()
    began, progress = time.perf_counter(), progress or Progress()
    name = given.open_kernels(settings)[0]
    features = encode(samples.inputs, samples.x)
    inputs, target = given.plain_inputs(features, name, settings), given.plain_target(samples.y, settings)
    kernel = given.plain_kernel(features, name, settings)
    part = samples.take(thin(len(samples), 250))
    z = encode(part.inputs, part.x, inputs).T.copy()
    rows = Rows(z, target.forward(part.y), np.ones(len(part)), (np.arange(len(part)),))
    starts = [evaluate(Geometry.shared("matern52", len(z), s / len(z) ** 0.5, 0.05), rows) for s in (0.5, 2, 8)]
    best = climb(min(starts, key=lambda start: start.cost), progress)
    if name in given.DISTANCE_KERNELS:
        kernel = given.with_settings(replace(kernel, gamma=float(best.geometry.scales[0]) ** 2 / 2), settings)
    sigma = best.sigma * target.step
    cost = settings.C or min(best.sigma / best.geometry.ridge / 0.66, 1e3)
    epsilon = 0.612 * sigma if settings.epsilon is None else settings.epsilon
    noise = NoiseLevel(sigma if math.isfinite(best.cost) else 0.0, settings.noise or NoiseLevel(0).spec)
    plan = Plan(
        kernel, cost, epsilon, inputs, target, noise, settings.nu, settings.slack or 1, settings.solver, settings.tol
    )
    fit = replace(fit_plan(samples, plan, progress=progress), seconds=time.perf_counter() - began)
    if on_fit:
        on_fit(fit)
    return fit
