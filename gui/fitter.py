"""Keeps the fit in step with the data and the settings.

A change is first refitted with the last plan, at the speed of a drag. Once the hand is at rest, whatever is
on auto is chosen afresh and validated, which gives the same result as the command line.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result
from svr_lab.gui.jobs import Job, Lane

if TYPE_CHECKING:
    from svr_lab.engine.svr.fit import Fit


class Request:
    """One dataset with one set of settings. Requests for the same dataset share its samples."""

    def __init__(self, dataset: Dataset, settings: Settings, earlier: Request | None) -> None:
        self.dataset, self.settings = dataset, settings
        self._samples: list[Samples] = earlier._samples if earlier and earlier.dataset is dataset else []

    def samples(self) -> Samples:
        """Worker thread."""
        if not self._samples:
            self._samples.append(self.dataset.samples())
        return self._samples[0]


class Fitter(QObject):
    """`found` carries a result, whether it answers the latest request, and whether the search for it is over."""

    found = Signal(object, bool, bool)
    refused = Signal(str)
    stopped = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.quick_lane, self.search_lane = Lane(self), Lane(self)
        self._request: Request | None = None
        self._has_start = self._stopping = False
        for lane in (self.quick_lane, self.search_lane):
            lane.busy_changed.connect(self._report_stop)

    def ask(self, dataset: Dataset, settings: Settings, start: Fit | None, *, dragging: bool = False) -> None:
        """Begin a new request, refitting from `start` if there is one. `search` completes it."""
        request = self._request = Request(dataset, settings, self._request)
        self._has_start, self._stopping = start is not None, False
        self.search_lane.cancel()
        if start is None:
            self.quick_lane.cancel()
            return
        # A drag lets the running fit finish, or a slow fit would draw nothing until the hand stops.
        self.quick_lane.submit(
            partial(_refit, request, start),
            lambda result: self.found.emit(result, request is self._request, False),
            interrupt=not dragging,
        )

    def search(self, chosen: Result | None = None) -> None:
        """Choose and validate for the latest request. A fit that is already `chosen` is only validated."""
        assert self._request is not None
        self._stopping = False
        self.search_lane.submit(
            # The search's rough first fits would make the curve jump, if a refit is on show.
            partial(_search, self._request, chosen, not self._has_start),
            self._complete,
            lambda refusal: self.refused.emit(str(refusal)),
            shared=self._show,
        )

    def stop(self) -> None:
        """`stopped` follows once the workers have ended, unless the search was completed after all."""
        self._stopping = True
        self.quick_lane.stop()
        self.search_lane.stop()
        self._report_stop()

    def _report_stop(self) -> None:
        if self._stopping and not (self.quick_lane.busy or self.search_lane.busy):
            self._stopping = False
            self.stopped.emit()

    def _complete(self, result: Result) -> None:
        self._stopping = False
        self._show((result, True))

    def _show(self, found: tuple[Result, bool]) -> None:
        self.quick_lane.cancel()
        self.found.emit(found[0], True, found[1])


def _refit(request: Request, start: Fit, job: Job) -> Result:
    from svr_lab.engine.svr.fitting import fit_plan
    from svr_lab.engine.tuning.automatic import adjusted_plan

    plan = adjusted_plan(start, request.settings)
    return Result(fit_plan(request.samples(), plan, start, job), request.settings)


def _search(request: Request, chosen: Result | None, share_early_fits: bool, job: Job) -> Result:
    from svr_lab.engine.tuning.automatic import auto_fit
    from svr_lab.engine.validation.cross_validation import with_validation

    def share_early(fit: Fit) -> None:
        job.share((Result(fit, request.settings), False))

    if chosen is None:
        on_fit = share_early if share_early_fits else None
        fit = auto_fit(request.samples(), request.settings, job.part(0, 0.5, "Fitting"), on_fit)
        chosen = Result(fit, request.settings)
        job.share((chosen, not job.stopped))
        job.check()
    return with_validation(chosen, job.part(0.5, 1, "Validating"))
