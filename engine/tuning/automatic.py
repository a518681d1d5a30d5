"""From samples and the settings that the user fixed to a finished fit."""

import math
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from svr_lab.engine.arrays import thin
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KINDS
from svr_lab.engine.noise.shape import noise_shape, robust_size
from svr_lab.engine.preparing.prepared_fit import prepared_fit
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.solve import warm_up
from svr_lab.engine.svr.encoding import one_hot
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.adjusting import adjusted_plan
from svr_lab.engine.tuning.features import offer_narrow_features
from svr_lab.engine.tuning.finishing import finished_fit
from svr_lab.engine.tuning.notes import constant_notes, wild_notes
from svr_lab.engine.tuning.planning import best_plan, plan_for
from svr_lab.engine.tuning.recording import explained, explained_as_given
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages import STAGES
from svr_lab.engine.tuning.stages.start import begin
from svr_lab.engine.tuning.structure_words import with_terms_recorded
from svr_lab.engine.tuning.study import Study
from svr_lab.engine.wording import count

__all__ = ["adjusted_plan", "auto_fit", "load_code"]

# All that can be skipped: what is read from the rows, the stages, and what is decided on the way to the final fit.
STAGE_NAMES = (
    "wild values",
    *(stage.name for stage in STAGES),
    *("lopsided noise", "monotone", "slack", "narrow features"),
)
PREVIEW_ROWS = 2000
SECONDS_BETWEEN_PREVIEWS = 0.15
NOISE_ROWS = 1000


def auto_fit(
    samples: Samples,
    settings: Settings,
    progress: Progress | None = None,
    on_fit: Callable[[Fit], None] | None = None,
    skipped: Collection[str] = (),
) -> Fit:
    """Choose whatever the settings leave open, and fit. `on_fit` is given each better fit, the final one included.

    The stages that are named in `skipped` are left out.
    """
    searching, progress = not given.leaves_nothing_open(settings), progress or Progress()
    load_code(len(samples), settings, progress)
    began = time.perf_counter()
    given.check_magnitudes(samples)
    if searching or settings.specimens:
        samples = with_specimens(samples, "rows" if "specimens" in skipped else settings.specimens)

    search = partial(_fit_complete_rows, settings, skipped)
    fit = prepared_fit(samples, settings, search, progress, on_fit, given.is_textbook(settings))
    fit = replace(fit, seconds=time.perf_counter() - began)
    if on_fit:
        on_fit(fit)
    return fit


def load_code(rows: int, settings: Settings, progress: Progress) -> None:
    """The compiled code that `auto_fit` needs. On the first run, `progress` hears that it is being compiled."""
    likelihood = () if given.leaves_nothing_open(settings) else ("svr_lab.engine.gp.reml",)
    warm_up(rows, not KINDS[given.open_kernels(settings)[0]].stationary, likelihood, progress)


def _fit_complete_rows(
    settings: Settings,
    skipped: Collection[str],
    samples: Samples,
    progress: Progress,
    on_fit: Callable[[Fit], None] | None,
    rough: bool,
) -> Fit:
    skipped = (*skipped, "larger blocks") if rough else skipped
    searching = not given.leaves_nothing_open(settings)
    if not searching or (study := Study.of(samples, settings, "wild values" not in skipped)).is_flat:
        fit = _with_measured_noise(fit_plan(samples, _plain_plan(samples, settings), None, progress), settings)
        notes = constant_notes(samples, fit.model.plan.kernel, settings)
    else:
        fit = _searched_fit(study, progress, _Previews(samples, on_fit, progress.silent()), skipped)
        notes = constant_notes(samples, fit.model.plan.kernel, settings) + wild_notes(study)
    return replace(fit, notes=(*notes, *fit.notes))


def _searched_fit(study: Study, progress: Progress, previews: "_Previews", skipped: Collection[str]) -> Fit:
    progress.report(0.0, "Choosing the width")
    search = begin(study, progress.part(0.05, 0.6), skipped)
    previews.show(search)
    search.run(STAGES, previews.show)
    if len(study.table) > PREVIEW_ROWS or study.settings.solver == "qp":
        previews.show(search, due=True)
    progress.report(0.6, "Choosing the loss")
    fit = finished_fit(search, best_plan(search), progress.part(0.7, 1, "Fitting"))
    if offer_narrow_features(search, fit):
        fit = finished_fit(search, best_plan(search), progress.part(0.9, 1, "Fitting"))
    timeline = search.study.timeline
    return with_terms_recorded(fit, timeline.input if timeline and search.has_won("series") else None)


def _plain_plan(samples: Samples, settings: Settings) -> Plan:
    """For when there is nothing to search: all is given, or the inputs or the target never change."""
    name = given.open_kernels(settings)[0]
    features = one_hot(samples.inputs)
    inputs = given.plain_inputs(samples, features, name, settings)
    plan = Plan(
        given.plain_kernel(samples, features, inputs, name, settings),
        settings.C or 1.0,
        settings.epsilon or 0.0,
        features,
        inputs,
        given.plain_target(samples, settings),
        NoiseLevel(0.0),
        settings.nu,
        settings.slack or 1,
        settings.solver,
        settings.tol,
        monotone=given.monotone(samples, settings),
        range=given.target_range(samples, settings),
    )
    return explained_as_given(plan, samples, settings)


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
    """Fits of the best candidate so far. They are only shown, so their timing never affects the result."""

    def __init__(self, samples: Samples, on_fit: Callable[[Fit], None] | None, progress: Progress) -> None:
        self._samples, self._on_fit, self._progress = samples, on_fit, progress
        self._next_at = -math.inf

    def show(self, search: Search, due: bool = False) -> None:
        began = time.perf_counter()
        if self._on_fit is None or not (due or began > self._next_at):
            return
        part = self._samples.take(thin(len(self._samples), PREVIEW_ROWS))
        plan = explained(replace(plan_for(search, search.study.settings.slack or 1), solver="auto"), search)
        try:
            fit = fit_plan(part, plan, None, self._progress)
        except Refusal:  # the final plan may well be solvable
            return
        rows = f", to {count(len(part), 'row')} of {len(self._samples):,}" if len(part) < len(self._samples) else ""
        self._on_fit(replace(fit, notes=(f"This is an early fit{rows}, from before the search had ended.", *fit.notes)))
        ended = time.perf_counter()
        self._next_at = ended + max(SECONDS_BETWEEN_PREVIEWS, 2 * (ended - began))
