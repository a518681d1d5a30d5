"""Fitting raw rows with a search that sees only complete ones."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import thin
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.preparing.channels import spectrum_of
from svr_lab.engine.preparing.correcting import corrected
from svr_lab.engine.preparing.gap_effects import JUDGED_ROWS, with_gap_effects
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.preparing.recording import gap_decisions, gap_reasons, spectrum_decision, spectrum_reasons
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.record import Decision, Record
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.wording import count

# A fit that gaps have spoiled hides how precise the complete rows are, so their weights can take two steps to settle.
MOST_SEARCHES = 3

OnFit = Callable[[Fit], None] | None
# The last argument tells that the fit is only there to judge the gaps, and may be rough.
Search = Callable[[Samples, Progress, OnFit, bool], Fit]


def prepared_fit(
    samples: Samples, settings: Settings, search: Search, progress: Progress, on_fit: OnFit, textbook: bool
) -> Fit:
    """For the `textbook` SVR, cells are filled, and nothing more is done unasked."""
    samples = _with_some_input(samples)
    preparation, decisions = _first_preparation(samples, settings, progress, textbook)

    def fitted(raw: Samples, prepared_by: Preparation, part: Progress, show: OnFit) -> Fit:
        shown = show and (lambda early: show(_on_raw_rows(early, raw, prepared_by, decisions)))
        found = search(prepared_by.samples(raw), part, shown, len(raw) < len(samples))
        return _on_raw_rows(found, raw, prepared_by, decisions)

    if textbook or not (preparation.filling and np.isnan(samples.x[:, preparation.filling.columns]).any()):
        return fitted(samples, preparation, progress, on_fit)
    some = samples.take(thin(len(samples), JUDGED_ROWS, settings.seed))
    fit = fitted(some, preparation, progress.part(0, 0.35), on_fit)
    # Later searches are not shown, since their rough first fits would make the curve jump.
    for done in range(1, MOST_SEARCHES):
        if (better := with_gap_effects(fit, settings.seed, progress.silent())) is preparation:
            break
        preparation = better
        if len(some) == len(samples) or done < MOST_SEARCHES - 1:
            fit = fitted(some, preparation, progress.part(0.15 + 0.2 * done, 0.35 + 0.2 * done), None)
    return fit if len(some) == len(samples) else fitted(samples, preparation, progress.part(0.75, 1), None)


def _first_preparation(
    samples: Samples, settings: Settings, progress: Progress, textbook: bool
) -> tuple[Preparation, tuple[Decision, ...]]:
    if not (spectrum := spectrum_of(samples, settings, unasked=not textbook)):
        return gap_preparation(samples), ()
    preparation = gap_preparation(samples, spectrum.channels)
    progress.report(0.0, "Correcting the spectra")
    complete = preparation.samples(with_specimens(samples, settings.specimens))
    spectrum, correction = corrected(complete, spectrum, settings.seed, progress.silent())
    found = spectrum_decision(samples, spectrum, declared=settings.spectrum is not None)
    return replace(preparation, spectrum=spectrum), (found, correction) if correction else (found,)


def _with_some_input(samples: Samples) -> Samples:
    if not (blank := np.isnan(samples.x).all(axis=1)).any():
        return samples
    if (~blank).sum() < 2:
        raise Refusal("A fit needs at least 2 rows in which some input is not empty.")
    note = f"{count(int(blank.sum()), 'row')} left out because every input is empty."
    return replace(samples.take(np.flatnonzero(~blank)), notes=(*samples.notes, note))


def _on_raw_rows(fit: Fit, raw: Samples, preparation: Preparation, decisions: tuple[Decision, ...]) -> Fit:
    """The fit may be of only some of the rows."""
    whole, plan = len(raw) == len(fit.samples), fit.model.plan
    samples = raw if whole else raw.take(np.flatnonzero(np.isin(raw.rows, fit.samples.rows)))
    own = Record((*decisions, *gap_decisions(samples, preparation)))
    reasons = (*spectrum_reasons(own), *plan.reasons, *gap_reasons(own))
    record = Record((*own.decisions, *plan.record.decisions))
    plan = replace(plan, preparation=preparation, record=record, reasons=reasons)
    return replace(fit, samples=samples, model=replace(fit.model, inputs=raw.inputs, plan=plan))
