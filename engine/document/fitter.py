"""Keeps the fit in step with the data and the settings.

A change is first refitted with the last plan, at the speed of a drag. Once the hand is at rest, whatever is
on auto is chosen afresh and validated, which gives the same result as the command line.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Generic, Literal, Protocol, TypeVar

from svr_lab.engine.batches.batch import Batch, Key
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.document.lanes import Job, Lane
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result

if TYPE_CHECKING:
    from svr_lab.engine.svr.fit import Fit

AnyLane = TypeVar("AnyLane", bound=Lane)

# A refit with the last plan; the search's best so far, on part of the rows or on all; and the search's choice.
Stage = Literal["refit", "partial", "early", "chosen"]


class Listener(Protocol):
    def fit_found(self, result: Result, stage: Stage, current: bool) -> None:
        """`current` says whether it answers the latest request."""

    def search_completed(self) -> None: ...

    def batch_found(self, batch: Batch) -> None:
        """The several fits of the latest request, as far as they have come."""

    def fit_refused(self, refusal: Refusal) -> None: ...

    def fit_stopped(self) -> None: ...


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


class Fitter(Generic[AnyLane]):
    def __init__(self, listener: Listener, quick_lane: AnyLane, search_lane: AnyLane) -> None:
        self.quick_lane, self.search_lane = quick_lane, search_lane
        self._listener = listener
        self._request: Request | None = None
        self._has_start = self._stopping = False
        for lane in (quick_lane, search_lane):
            lane.watchers.append(self._report_stop)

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
            lambda result: self._listener.fit_found(result, "refit", request is self._request),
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
            self._listener.fit_refused,
            shared=self._show,
        )

    def fit_others(self, project: Project, known: Mapping[Key, Result]) -> None:
        """The rest of a project's several fits. Those of the `known` ones that still hold are not made again."""
        found = self._listener.batch_found
        self.search_lane.submit(partial(_fit_others, project, known), found, shared=found, interrupt=False)

    def find_fittable(self, projects: Sequence[Project], found: Callable[[int | None], None]) -> None:
        """Try these in turn, and give the place of the first that can be fitted. A new request ends the trial."""
        self.search_lane.submit(partial(_first_fittable, projects), found, lambda _: found(None))

    def stop(self) -> None:
        """The listener hears once the workers have ended, unless the search was completed after all."""
        self._stopping = True
        self.quick_lane.stop()
        self.search_lane.stop()
        self._report_stop()

    def _report_stop(self) -> None:
        if self._stopping and not (self.quick_lane.busy or self.search_lane.busy):
            self._stopping = False
            self._listener.fit_stopped()

    def _complete(self, result: Result) -> None:
        self._stopping = False
        self._show((result, "chosen"))
        self._listener.search_completed()

    def _show(self, found: tuple[Result, Stage]) -> None:
        self.quick_lane.cancel()
        self._listener.fit_found(*found, True)


def _refit(request: Request, start: Fit, job: Job) -> Result:
    from svr_lab.engine.svr.fitting import fit_plan
    from svr_lab.engine.tuning.automatic import adjusted_plan

    plan = adjusted_plan(start, request.settings)
    return Result(fit_plan(request.samples(), plan, start, job), request.settings)


def _search(request: Request, chosen: Result | None, share_early_fits: bool, job: Job) -> Result:
    from svr_lab.engine.tuning.automatic import auto_fit, load_code
    from svr_lab.engine.validation.cross_validation import with_validation

    def share_early(fit: Fit) -> None:
        job.share((Result(fit, request.settings), "partial" if len(fit.samples) < len(request.samples()) else "early"))

    if chosen is None:
        load_code(len(request.samples()), request.settings, job)
        on_fit = share_early if share_early_fits else None
        fit = auto_fit(request.samples(), request.settings, job.part(0, 0.5, "Fitting"), on_fit)
        if job.stopped:
            share_early(fit)
            job.check()
        chosen = Result(fit, request.settings)
        job.share((chosen, "chosen"))
    return with_validation(chosen, job.part(0.5, 1, "Validating"))


def _fit_others(project: Project, known: Mapping[Key, Result], job: Job) -> Batch:
    from svr_lab.engine.batches.fitting import fit_batch

    assert project.batch is not None
    return fit_batch(project.dataset, project.settings, project.batch, job, known=known, on_progress=job.share)


def _first_fittable(projects: Sequence[Project], job: Job) -> int | None:
    from svr_lab.engine.tuning.automatic import auto_fit

    for place, project in enumerate(projects):
        with suppress(Refusal):
            if project.result is None:
                progress = job.part(0, 1, "Finding the change that can't be fitted")
                auto_fit(project.dataset.samples(), project.settings, progress, None)
            job.check()
            return place
    return None
