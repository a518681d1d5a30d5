"""The open work's state machine. Every edit goes through `_edit`, which gives undo and keeps the fit current."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.batches.batch import Batch, Key, key_of
from svr_lab.engine.batches.members import open_key
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.document.fitter import Fitter, Stage
from svr_lab.engine.document.history import History, same_question, same_rivals
from svr_lab.engine.document.lanes import Lane
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result

NO_ROWS: Ints = np.empty(0, np.int64)

Event = Literal[
    "opened",
    "replaced",
    "dataset_changed",
    "settings_changed",
    "result_changed",
    "selection_changed",
    "pinned_changed",
    "batch_changed",
    "edited",
    "stopped",
    "refused",
    "setting_refused",
    "remarked",
]


class DocumentState:
    """For one thread only. Its values are frozen, so they can be handed to a worker as they are.

    `result` is None from new data until its first fit. After a small edit it is the last fit until the next
    arrives, and `is_current` is false meanwhile. `settled` says that its search and validation are over.
    `replaced` comes first when the data is other than before, so that nothing drawn from the old stays up.

    A subclass gives the lanes, `announce` and `wait_for_rest`.
    """

    def __init__(self, project: Project, quick_lane: Lane, search_lane: Lane) -> None:
        self.result: Result | None = None
        self.is_current = False
        self.selection = NO_ROWS
        self.history = History(project)
        self.fitter: Fitter[Any] = Fitter(self, quick_lane, search_lane)
        search_lane.watchers.append(self._search_ended)
        self._stage: Stage = "chosen"
        self._gesture: str | None = None
        self._awaits_rest = self._awaits_pin = False
        self._known_fits: dict[Key, Result] = {}
        self._when_settled: list[Callable[[], object]] = []
        self.open(project)

    def announce(self, event: Event, *words: str) -> None:
        """Tell the listeners. The last three events carry a sentence for the user."""
        raise NotImplementedError

    def wait_for_rest(self) -> None:
        """Call `at_rest` once the user has paused, counting afresh from now."""
        raise NotImplementedError

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def dataset(self) -> Dataset:
        return self.project.dataset

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def pinned(self) -> tuple[Result, ...]:
        return self.project.pinned

    @property
    def batch(self) -> Batch | None:
        return self.project.batch

    @property
    def settled(self) -> bool:
        return self.is_current and not self.working

    @property
    def working(self) -> bool:
        return self._awaits_rest or self.fitter.search_lane.busy

    @property
    def in_gesture(self) -> bool:
        """Whether the last edit may be part of a drag that is still going on."""
        return self._gesture is not None

    def snapshot(self) -> Project:
        """The work as it is saved: with the chosen fit, or after Stop the best so far, but never a passing one."""
        return replace(self.project, result=self.result) if self.settled else self.project

    def when_settled(self, then: Callable[[], object]) -> None:
        """Call now, or once the fitting is over, however it ends."""
        if self.working:
            self._when_settled.append(then)
        else:
            then()

    def open(self, project: Project) -> None:
        """Start afresh on this work, with no history."""
        self.history = History(project)
        self._gesture, self._awaits_pin, self._known_fits = None, False, {}
        self._follow(None, related=False)
        self.announce("opened")

    def select(self, rows: Ints, toggle: bool = False) -> None:
        """Rows are the table's row numbers. With `toggle` they join the selection, or leave if all are in it."""
        if toggle:
            leaving = np.isin(rows, self.selection).all()
            rows = self.selection[~np.isin(self.selection, rows)] if leaving else np.r_[self.selection, rows]
        rows = np.sort(rows)
        rows = rows[np.diff(rows, prepend=-1) != 0]  # np.unique hashes, which takes a second for a million rows
        if not np.array_equal(rows, self.selection):
            self.selection = rows
            self.announce("selection_changed")

    def pin(self) -> None:
        """Pin the fit on show, or if the search has yet to give a real one, the fit that it ends on."""
        if self.working and not (self.is_current and self._stage in ("refit", "chosen")):
            self._awaits_pin = True
            self.announce("remarked", "The fit will be pinned when it is finished.")
        elif self.result is None or not self.is_current:
            self.announce("remarked", "There is no fit to pin.")
        elif self._stage == "partial":
            self.announce("remarked", "This early fit is to only part of the rows, so it was not pinned.")
        else:
            taken = {result.name for result in self.pinned}
            name = next(name for n in range(1, len(taken) + 2) if (name := f"Fit {n}") not in taken)
            self.set_pinned((*self.pinned, replace(self.result, name=name)), "Pin fit")

    def set_pinned(self, pinned: tuple[Result, ...], label: str) -> None:
        self._edit(replace(self.project, pinned=pinned), label, None)

    def undo(self) -> None:
        if self.history.undo_label is not None:
            before, self._gesture = self.project, None
            self.history.undo()
            self._follow(before, related=False)

    def redo(self) -> None:
        if self.history.redo_label is not None:
            before, self._gesture = self.project, None
            self.history.redo()
            self._follow(before, related=False)

    def stop(self) -> None:
        if self.working:
            self._awaits_rest = self._awaits_pin = False
            self.fitter.stop()
            self._call_if_settled()

    def resume(self) -> None:
        """Take up the search that was stopped."""
        if self.batch and self.project.result and self.project.result.validation:
            self._fit_others()
        else:
            self.fitter.search(self.project.result)

    def at_rest(self) -> None:
        if self._awaits_rest:
            self._gesture, self._awaits_rest = None, False
            self.fitter.search()

    def fit_found(self, result: Result, stage: Stage, current: bool) -> None:
        self.result, self._stage, self.is_current = result, stage, current
        if stage == "chosen":
            self.history.amend(replace(self.project, result=result))
        self.announce("result_changed")

    def search_completed(self) -> None:
        self._fit_others()

    def batch_found(self, batch: Batch) -> None:
        self.history.amend(replace(self.project, batch=batch))
        self.announce("batch_changed")

    def fit_stopped(self) -> None:
        self._gesture = None
        if self.result and not self.is_current:
            self.result = None
            self.announce("result_changed")
        self.announce("stopped")

    def fit_refused(self, refusal: Refusal) -> None:
        """The edit that can't be fitted is taken back. Others may have followed it before the refusal came."""
        suspects = self.history.unfitted_edits()
        self._awaits_pin = False

        def withdraw(found: int | None) -> None:
            # Only pins can have changed during the trial, so the places still hold unless old steps were forgotten.
            if len(places := self.history.unfitted_edits()) == len(suspects) > 0:
                before, self._gesture = self.project, None
                self.history.withdraw(places[found or 0])
                self._follow(before, related=False)
            self.announce("refused", str(refusal))

        if len(suspects) > 1:
            self.fitter.find_fittable([self.history.without(place)[-1].project for place in suspects], withdraw)
        else:
            withdraw(None)

    def _fit_others(self) -> None:
        project, batch = self.project, self.batch
        if batch and not (batch.complete and any(each.validation for each in batch.results)):
            self._remember_fits(project)
            self.fitter.fit_others(project, dict(self._known_fits))

    def _remember_fits(self, project: Project) -> None:
        """An edit to one group's rows leaves the other groups' fits as they were."""
        if project.batch is None:
            self._known_fits = {}
        else:
            self._known_fits |= {key_of(result): result for result in project.batch.results}
            self._known_fits |= {open_key(project.dataset): project.result} if project.result else {}

    def _edit(self, project: Project, label: str, gesture: str | None) -> None:
        before = self.project
        dragging = gesture is not None and gesture == self._gesture
        if dragging:
            self.history.amend(project)
        else:
            self.history.push(project, label)
        self._gesture = gesture
        self._follow(before, related=_same_columns(before.dataset, project.dataset), dragging=dragging)

    def _follow(self, before: Project | None, *, related: bool, dragging: bool = False) -> None:
        """Bring the fit and the listeners from the state `before` to the present one."""
        now = self.project
        new_data = before is None or before.dataset is not now.dataset
        new_settings = before is None or before.settings != now.settings
        shown = self.result
        if before:
            self._remember_fits(before)
        if new_data or new_settings:
            self._refit(related=related, dragging=dragging)
        elif before and now.result and not same_rivals(before, now):
            self.result = now.result
        if new_data:
            if before is None or not _same_columns(before.dataset, now.dataset):
                self.announce("replaced")
            same_table = before is not None and before.dataset.table.name == now.dataset.table.name
            self.select(
                self.selection[np.isin(self.selection, now.dataset.table.row_numbers)] if same_table else NO_ROWS
            )
            self.announce("dataset_changed")
        if new_settings:
            self.announce("settings_changed")
        if self.result is not shown:
            self.announce("result_changed")
        if before is None or before.pinned is not now.pinned:
            self.announce("pinned_changed")
        if before is None or before.batch is not now.batch:
            self.announce("batch_changed")
        self.announce("edited")
        if self._awaits_pin and before and not same_question(before, now):
            self._awaits_pin = False
            self.announce("remarked", "The fit was not pinned, because the work changed before it was finished.")
        self._call_if_settled()

    def _refit(self, *, related: bool, dragging: bool) -> None:
        kept = self.project.result
        start = self.result.fit if related and self.result else None
        self.fitter.ask(self.dataset, self.settings, start, dragging=dragging)
        self.is_current = kept is not None
        self._awaits_rest = bool(start or self._gesture)
        if not start:
            self.result, self._stage = kept, "chosen"
        if self._awaits_rest:
            self.wait_for_rest()
        elif kept is None or kept.validation is None:
            self.fitter.search(kept)
        else:
            self._fit_others()

    def _search_ended(self) -> None:
        if self.settled:
            self.announce("result_changed")
        self._call_if_settled()

    def _call_if_settled(self) -> None:
        if self._awaits_pin and not self.working:
            self._awaits_pin = False
            self.pin()
        while self._when_settled and not self.working:
            self._when_settled.pop(0)()


def _same_columns(before: Dataset, after: Dataset) -> bool:
    """Whether a plan made for one dataset is a fair start for the other."""

    def outline(dataset: Dataset) -> tuple[object, ...]:
        function = dataset.recipe and (dataset.recipe.function, dataset.recipe.formula)
        return dataset.roles, dataset.subset, function, dataset.table.headings

    return outline(before) == outline(after)
