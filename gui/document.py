"""The open work. Every edit goes through here, which gives undo and keeps the fit current."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import changed_settings
from svr_lab.engine.validation.result import Result
from svr_lab.gui.fitter import Fitter
from svr_lab.gui.history import History

REST_MS = 150
NO_ROWS: Ints = np.empty(0, np.int64)


class Document(QObject):
    """GUI thread only. Its values are frozen, so they can be handed to a worker as they are.

    `result` is None from new data until its first fit. After a small edit it is the last fit until the next
    arrives, and `is_current` is false meanwhile. `settled` says that its search and validation are over.
    `replaced` comes first when the data is other than before, so that nothing drawn from the old stays up.
    """

    opened = Signal()
    replaced = Signal()
    dataset_changed = Signal()
    settings_changed = Signal()
    result_changed = Signal()
    selection_changed = Signal()
    pinned_changed = Signal()
    edited = Signal()
    refused = Signal(str)
    setting_refused = Signal(str)
    stopped = Signal()

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.result: Result | None = None
        self.is_current = False
        self.selection = NO_ROWS
        self.history = History(project)
        self.fitter = Fitter(self)
        self.fitter.found.connect(self._take)
        self.fitter.refused.connect(self._withdraw)
        self.fitter.stopped.connect(self._keep_best)
        self.fitter.search_lane.busy_changed.connect(self._search_ended)
        self._gesture: str | None = None
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._at_rest)
        self.open(project)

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
    def settled(self) -> bool:
        return self.is_current and not self.working

    @property
    def working(self) -> bool:
        return self._rest.isActive() or self.fitter.search_lane.busy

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
            QTimer.singleShot(50, self, partial(self.when_settled, then))
        else:
            then()

    def open(self, project: Project) -> None:
        """Start afresh on this work, with no history."""
        self.history = History(project)
        self._gesture = None
        self._follow(None, related=False)
        self.opened.emit()

    def change_settings(self, **changes: Any) -> None:
        """None puts a setting on auto. Changes in one drag make one undo step."""
        try:
            settings = changed_settings(self.settings, **changes)
        except Refusal as refusal:
            self.setting_refused.emit(str(refusal))
            self.settings_changed.emit()  # so that the control shows the kept value again
            return
        self.set_settings(settings, "Change settings", gesture=",".join(sorted(changes)))

    def set_settings(self, settings: Settings, label: str, gesture: str | None = None) -> None:
        if settings != self.settings:
            self._edit(replace(self.project, settings=settings, result=None), label, gesture)

    def reset_settings(self) -> None:
        self.set_settings(Settings(), "Put all settings on auto")

    def set_dataset(self, dataset: Dataset, label: str, gesture: str | None = None) -> None:
        """`label` names the edit in the Undo menu. Edits with the same `gesture` in one drag make one step."""
        settings = self.settings
        if dataset.roles.target != self.dataset.roles.target:
            settings = replace(settings, epsilon=None)  # it was in the other target's units
        self._edit(replace(self.project, dataset=dataset, settings=settings, result=None), label, gesture)

    def leave_out(self, rows: Ints) -> None:
        self._set_left_out(self.dataset.left_out | set(rows.tolist()), "Leave rows out")

    def bring_back(self, rows: Ints | None = None) -> None:
        """Bring back these rows, or all."""
        remaining = frozenset[int]() if rows is None else self.dataset.left_out - set(rows.tolist())
        self._set_left_out(remaining, "Bring rows back")

    def selected_left_out(self) -> Ints:
        return self.selection[np.isin(self.selection, np.fromiter(self.dataset.left_out, np.int64))]

    def bring_back_selected(self) -> None:
        """The selected rows, if any of them are left out, or else all."""
        rows = self.selected_left_out()
        self.bring_back(rows if len(rows) else None)

    def select(self, rows: Ints, toggle: bool = False) -> None:
        """Rows are the table's row numbers. With `toggle` they join the selection, or leave if all are in it."""
        if toggle:
            leaving = np.isin(rows, self.selection).all()
            rows = self.selection[~np.isin(self.selection, rows)] if leaving else np.r_[self.selection, rows]
        rows = np.sort(rows)
        rows = rows[np.diff(rows, prepend=-1) != 0]  # np.unique hashes, which takes a second for a million rows
        if not np.array_equal(rows, self.selection):
            self.selection = rows
            self.selection_changed.emit()

    def pin(self) -> None:
        if self.result and self.is_current:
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
            self._rest.stop()
            self.fitter.stop()

    def resume(self) -> None:
        """Take up the search that was stopped."""
        self.fitter.search(self.project.result)

    def _set_left_out(self, rows: frozenset[int], label: str) -> None:
        if rows != self.dataset.left_out:
            self.set_dataset(replace(self.dataset, left_out=rows), label)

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
        if new_data or new_settings:
            self._refit(related=related, dragging=dragging)
        if new_data:
            if before is None or not _same_columns(before.dataset, now.dataset):
                self.replaced.emit()
            same_table = before is not None and before.dataset.table.name == now.dataset.table.name
            self.select(
                self.selection[np.isin(self.selection, now.dataset.table.row_numbers)] if same_table else NO_ROWS
            )
            self.dataset_changed.emit()
        if new_settings:
            self.settings_changed.emit()
        if self.result is not shown:
            self.result_changed.emit()
        if before is None or before.pinned is not now.pinned:
            self.pinned_changed.emit()
        self.edited.emit()

    def _refit(self, *, related: bool, dragging: bool) -> None:
        kept = self.project.result
        start = self.result.fit if related and self.result else None
        self.fitter.ask(self.dataset, self.settings, start, dragging=dragging)
        self.is_current = kept is not None
        if start:
            self._rest.start()
            return
        self.result = kept
        self._rest.stop()
        if self._gesture:
            self._rest.start()
        elif kept is None or kept.validation is None:
            self.fitter.search(kept)

    def _at_rest(self) -> None:
        if self._gesture and QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._rest.start()
            return
        self._gesture = None
        self.fitter.search()

    def _take(self, result: Result, current: bool, chosen: bool) -> None:
        self.result, self.is_current = result, current
        if chosen:
            self.history.amend(replace(self.project, result=result))
        self.result_changed.emit()

    def _search_ended(self, busy: bool) -> None:
        if not busy and self.settled:
            self.result_changed.emit()

    def _keep_best(self) -> None:
        self._gesture = None
        if self.result and not self.is_current:
            self.result = None
            self.result_changed.emit()
        self.stopped.emit()

    def _withdraw(self, reason: str) -> None:
        """An edit that can't be fitted is taken back, so the work stays as it was."""
        if self.history.undo_label is not None and self.project.result is None:
            before, self._gesture = self.project, None
            self.history.withdraw()
            self._follow(before, related=False)
        self.refused.emit(reason)


def _same_columns(before: Dataset, after: Dataset) -> bool:
    """Whether a plan made for one dataset is a fair start for the other."""
    if before.roles != after.roles or (before.recipe is None) != (after.recipe is None):
        return False
    if before.recipe and after.recipe:
        functions = {(recipe.function, recipe.formula) for recipe in (before.recipe, after.recipe)}
        if len(functions) > 1:
            return False
    return [column.heading for column in before.table.columns] == [column.heading for column in after.table.columns]
