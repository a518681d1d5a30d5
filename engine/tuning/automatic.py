"""From samples and the settings that the user fixed to a finished fit."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.gp import evidence
from svr_lab.engine.noise.shape import noise_shape, robust_size
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.solvers.solve import warm_up
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.adjusting import adjusted_plan
from svr_lab.engine.tuning.finishing import finished_fit
from svr_lab.engine.tuning.folds import thin
from svr_lab.engine.tuning.planning import best_plan, plan_for
from svr_lab.engine.tuning.proposal import Proposal
from svr_lab.engine.tuning.reasons import constant_notes, reasons, wild_notes
from svr_lab.engine.tuning.search import Findings, search
from svr_lab.engine.tuning.study import Study
from svr_lab.engine.wording import count

__all__ = ["adjusted_plan", "auto_fit"]

PREVIEW_ROWS = 2000
SECONDS_BETWEEN_PREVIEWS = 0.15
NOISE_ROWS = 1000


def auto_fit(
    samples: Samples,
    settings: Settings,
    progress: Progress | None = None,
    on_fit: Callable[[Fit], None] | None = None,
) -> Fit:
    """Choose whatever the settings leave open, and fit. `on_fit` is given each better fit, the final one included."""
    name = given.open_kernels(settings)[0]
    warm_up(len(samples), name)
    if not given.leaves_nothing_open(settings):
        evidence.warm_up()
    began, progress = time.perf_counter(), progress or Progress()
    features = encode(samples.inputs, samples.x)
    kernel, notes = given.plain_kernel(features, name, settings), constant_notes(samples)

    if given.leaves_nothing_open(settings) or (study := Study.of(samples, features, settings)).is_flat:
        plan = _plain_plan(samples, features, kernel, settings)
        fit = _with_measured_noise(fit_plan(samples, plan, None, progress), settings)
    else:
        previews = _Previews(samples, on_fit, progress.silent())
        findings = search(study, kernel, progress.part(0, 0.6), previews.show)
        if len(samples) > PREVIEW_ROWS or settings.solver == "qp":
            previews.show(findings.proposal, due=True)
        progress.report(0.6, "Choosing the loss")
        plan = best_plan(findings, progress)
        plan = replace(plan, reasons=reasons(findings, plan))
        fit = finished_fit(samples, findings.proposal, plan, progress.part(0.7, 1, "Fitting"))
        notes += wild_notes(study)

    fit = replace(fit, seconds=time.perf_counter() - began, notes=(*notes, *fit.notes))
    if on_fit:
        on_fit(fit)
    return fit


def _plain_plan(samples: Samples, features: Floats, kernel: Kernel, settings: Settings) -> Plan:
    """For when there is nothing to search: all is given, or the inputs or the target never change."""
    return Plan(
        kernel,
        settings.C or 1.0,
        settings.epsilon or 0.0,
        given.plain_inputs(features, kernel.name, settings),
        given.plain_target(samples.y, settings),
        NoiseLevel(0.0),
        settings.nu,
        settings.slack or 1,
        settings.solver,
        settings.tol,
    )


def _with_measured_noise(fit: Fit, settings: Settings) -> Fit:
    """Without a search, the noise is read from the residuals, widened for the rows that the fit passes through."""
    residuals = fit.residuals[:: len(fit.samples) // NOISE_ROWS + 1]
    size = robust_size(residuals) if np.ptp(fit.samples.y) else 0.0
    shape = noise_shape(residuals / size) if size else None
    pinned = min(float(fit.on_tube.mean()), 0.5)
    sigma = shape.size * size / math.sqrt(1 - pinned) if shape else 0.0
    noise = NoiseLevel(sigma, settings.noise or (shape.spec if shape else NoiseSpec()))
    return replace(fit, model=replace(fit.model, plan=replace(fit.model.plan, noise=noise)))


class _Previews:
    """Fits of the best proposal so far. They are only shown, so their timing never affects the result."""

    def __init__(self, samples: Samples, on_fit: Callable[[Fit], None] | None, progress: Progress) -> None:
        self._samples, self._on_fit, self._progress = samples, on_fit, progress
        self._next_at = -math.inf

    def show(self, proposal: Proposal, due: bool = False) -> None:
        began = time.perf_counter()
        if self._on_fit is None or not (due or began > self._next_at):
            return
        part = self._samples.take(thin(len(self._samples), PREVIEW_ROWS))
        findings = Findings.so_far(proposal)
        plan = plan_for(findings, proposal.study.settings.slack or 1, self._progress)
        plan = replace(plan, solver="auto", reasons=reasons(findings, plan))
        try:
            fit = fit_plan(part, plan, None, self._progress)
        except Refusal:  # the final plan may well be solvable
            return
        rows = f", to {count(len(part), 'row')} of {len(self._samples):,}" if len(part) < len(self._samples) else ""
        self._on_fit(replace(fit, notes=(f"This is an early fit{rows}, from before the search had ended.", *fit.notes)))
        ended = time.perf_counter()
        self._next_at = ended + max(SECONDS_BETWEEN_PREVIEWS, 2 * (ended - began))
