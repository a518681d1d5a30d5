"""The choice of a table's target and inputs."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.data.copies import copies_of, related_by_formula
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.replicates import find_replicates, replicates_note
from svr_lab.engine.data.roles import Roles, describe_passed_over
from svr_lab.engine.data.stacking import stacked_dataset
from svr_lab.engine.validation.holdout import fitted_part
from svr_lab.engine.wording import count
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import Form, side_by_side
from svr_lab.gui.widgets.input_picker import InputPicker
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label


class ColumnControls(QWidget):
    roles_wanted = Signal()
    reading_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._about = plain_label(wrap=True, muted=True)
        self.target = Choice("Target", "The column to predict")
        self.inputs = InputPicker()
        self._other_roles = plain_label(wrap=True, muted=True)
        self.passed_over = plain_label(wrap=True, muted=True)
        self.offer, self.message = Message(), Message()
        self._lane, self._choosing = Lane(self), Lane(self)
        roles = button(
            "Columns…", "Pick many inputs at once, or give weights, error bars, groups or time", self.roles_wanted.emit
        )
        self.reading = button("Reading…", "See how the file was read, and correct it", self.reading_wanted.emit)
        more = side_by_side(roles, self.reading)
        self._form = Form(self)
        self._form.add(self._about)
        self._form.add(self.target, "Target")
        self._form.add(self.inputs, "Inputs")
        for widget in (self._other_roles, self.passed_over, self.offer, self.message, more):
            self._form.add(widget)

        self.target.edited.connect(self._choose_target)
        self.inputs.edited.connect(self._tick)
        document.dataset_changed.connect(self._show)
        document.replaced.connect(self._choosing.cancel)
        self._form.set_shown(self.passed_over, False)
        self._show()

    def _choose_target(self, name: str) -> None:
        """Its copies stop being inputs, and finding them takes a look at every column."""
        table = self._document.dataset.table
        self._choosing.submit(lambda _: copies_of(table, table.column(name)), partial(self._set_target, name))

    def _set_target(self, name: str, copies: dict[str, str]) -> None:
        roles = self._document.dataset.roles
        inputs = tuple(other for other in roles.inputs if other != name and other not in copies)
        inputs = inputs or tuple(other for other in roles.inputs if other != name) or (roles.target,)
        self._set_roles(replace(roles, target=name, inputs=inputs), "Change the target")

    def _tick(self, ticked: tuple[str, ...]) -> None:
        self.message.clear()
        if not ticked:
            self.message.say("Tick at least one input. Until then the fit keeps those it had.", calm=True)
        elif set(ticked) != set(self._document.dataset.roles.inputs):
            self._set_roles(replace(self._document.dataset.roles, inputs=ticked), "Change the inputs")

    def _set_roles(self, roles: Roles, label: str) -> None:
        if roles != self._document.dataset.roles:
            self._document.set_dataset(replace(self._document.dataset, roles=roles), label)

    def _stack(self) -> None:
        dataset = self._document.dataset

        def take(stacked: Dataset) -> None:
            self._document.set_dataset(stacked, "Stack the replicates")

        self._lane.submit(lambda _: stacked_dataset(dataset), take, self.message.say)

    def _review(self, dataset: Dataset) -> None:
        """Say what the choice of columns passes over, which takes a look at every cell."""
        if dataset.recipe is None:
            self._lane.submit(lambda _: _remarks(dataset), self._show_remarks)
        else:
            self._lane.cancel()

    def _show_remarks(self, remarks: tuple[str, str]) -> None:
        passed_over, replicates = remarks
        self.passed_over.setText(passed_over)
        self._form.set_shown(self.passed_over, bool(passed_over) and not replicates)
        choice = "" if self.reading.isHidden() else self._document.dataset.table.choice
        action = ("Stack", self._stack) if replicates else ("Choose…", self.reading_wanted.emit)
        self.offer.say(replicates or choice, action, calm=True)

    def _show(self) -> None:
        table, roles = self._document.dataset.table, self._document.dataset.roles
        where = self._document.dataset.where
        self.message.clear()
        self._review(self._document.dataset)
        self._about.setText(f"{table.name} · {count(len(table), 'row')}" + f" · where {where}" * bool(where))
        self._other_roles.setText(" · ".join(f"{role}: {name}" for name, role in roles.auxiliary.items()))
        self._form.set_shown(self._other_roles, bool(roles.auxiliary))
        free = [column for column in table.columns if column.name not in (roles.weights, roles.errors, roles.group)]
        self.target.set_options({column.name: column.name for column in free if column.heading.kind == "number"})
        self.target.set_value(roles.target)
        names = [column.name for column in free if column.name != roles.target]
        related = related_by_formula(table, table.column(roles.target))
        self.inputs.show_columns(table.names, names, roles.inputs, related)


def _remarks(dataset: Dataset) -> tuple[str, str]:
    groups = find_replicates(dataset.table)
    return describe_passed_over(fitted_part(dataset), dataset.roles), replicates_note(groups[-1]) if groups else ""
