"""The edits that can be made to the open work, each as the project that it leads to."""

from dataclasses import replace
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.batches.batch import Batch, Key, key_of
from svr_lab.engine.batches.members import kept_in_step, open_key, settings_of, with_target
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Table
from svr_lab.engine.document.state import DocumentState
from svr_lab.engine.errors import Refusal
from svr_lab.engine.optimising.goal import Goal
from svr_lab.engine.storage.presentation import Presentation
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import changed_settings, settings_for_target
from svr_lab.engine.validation.result import Result


class EditableDocument(DocumentState):
    def change_settings(self, **changes: Any) -> None:
        """None puts a setting on auto. Changes in one drag make one undo step."""
        try:
            settings = changed_settings(self.settings, **changes)
        except Refusal as refusal:
            self.announce("setting_refused", str(refusal))
            self.announce("settings_changed")  # so that the control shows the kept value again
            return
        self.set_settings(settings, "Change settings", gesture=",".join(sorted(changes)))

    def set_settings(self, settings: Settings, label: str, gesture: str | None = None) -> None:
        if settings != self.settings:
            batch = self.batch and self.batch.unfitted()
            self._edit(replace(self.project, settings=settings, result=None, batch=batch), label, gesture)

    def reset_settings(self) -> None:
        self.set_settings(Settings(), "Put all settings on auto")

    def set_dataset(self, dataset: Dataset, label: str, gesture: str | None = None) -> None:
        """`label` names the edit in the Undo menu. Edits with the same `gesture` in one drag make one step."""
        if (dataset.left_out or dataset.test_rows) and len(dataset.table) < len(self.dataset.table):
            dataset = dataset.without_lost_rows()
        self.set_fits(*kept_in_step(self.batch, self.dataset, dataset), label, gesture)

    def set_table(self, table: Table, label: str, gesture: str | None = None) -> None:
        self.set_dataset(replace(self.dataset, table=table), label, gesture)

    def set_fits(self, dataset: Dataset, batch: Batch | None, label: str, gesture: str | None = None) -> None:
        """Ask for several fits, or with None for one. The dataset must have been `arranged` for them."""
        before, settings, target = self.dataset, self.settings, dataset.roles.target
        if self.batch and target in self.batch.targets:
            before, settings = with_target(before, target), settings_of(target, before, settings, self.batch)
        if batch and self.batch:
            said = dict(self.batch.target_settings) | {self.dataset.roles.target: self.settings}
            kept = tuple(pair for pair in said.items() if pair[0] in batch.targets and pair[0] != target)
            batch = replace(batch, target_settings=kept)
        settings = settings_for_target(settings, before, dataset)
        self._edit(replace(self.project, dataset=dataset, settings=settings, result=None, batch=batch), label, gesture)

    def open_fit(self, key: Key) -> None:
        """Show another of the several fits in every tab."""
        found = [result for result in self.batch.results if key_of(result) == key] if self.batch else []
        if self.batch and found and key != open_key(self.dataset):
            self._edit(self.project.opening(found[0]), f"Open the fit for {self.batch.title(key)}", None)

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

    def set_presentation(self, presentation: Presentation, label: str) -> None:
        if presentation != self.project.presentation:
            self._edit(replace(self.project, presentation=presentation), label, None)

    def set_goal(self, goal: Goal | None) -> None:
        if goal != self.project.goal:
            self._edit(replace(self.project, goal=goal), "Change the goal", None)

    def explore(self, row: tuple[tuple[str, str], ...]) -> None:
        if row != self.project.explored:
            self._edit(replace(self.project, explored=row), "Move the explored row", None)

    def set_rivals(self, result: Result) -> None:
        """`result` is the chosen fit, with its rivals scored."""
        if batch := self.batch:
            key = open_key(self.dataset)
            results = (replace(each, rivals=result.rivals) if key_of(each) == key else each for each in batch.results)
            batch = replace(batch, results=tuple(results))
        self._edit(replace(self.project, result=result, batch=batch), "Try other methods", None)

    def _set_left_out(self, rows: frozenset[int], label: str) -> None:
        if rows != self.dataset.left_out:
            self.set_dataset(replace(self.dataset, left_out=rows), label)
