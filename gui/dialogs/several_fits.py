"""Asking for several fits: more targets, or one fit for each value of a column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from svr_lab.engine.batches.batch import Batch
from svr_lab.engine.batches.members import arranged, possible_groups
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.wording import count
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import plain_label

ALL_ROWS = "No: all rows together"


class SeveralFitsDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Several fits")
        self._document, self._dataset, self._lane, self._looking = document, document.dataset, Lane(self), Lane(self)
        batch, roles = document.batch, document.dataset.roles
        self._values: dict[str, int] = {}
        self.targets = QListWidget()
        self.targets.setUniformItemSizes(True)
        self.targets.setAccessibleName("Targets")
        self.targets.setToolTip("Each ticked column gets a fit of its own, and is no input of another")
        for column in self._dataset.table.columns:
            if column.heading.kind == "number" and column.name not in roles.auxiliary:
                item, ticked = QListWidgetItem(column.name), column.name in (batch.targets if batch else [roles.target])
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                self.targets.addItem(item)
                if column.name == roles.target:
                    self.targets.setCurrentItem(item)
        split = {batch.by: batch.by} if batch and batch.by else {}
        self.by = Choice("Fit each group", "Such as one standard curve for each plate", {None: ALL_ROWS, **split})
        self.by.set_value(batch and batch.by)
        self.message, self._outcome = Message(), plain_label(wrap=True, muted=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Fit")
        column_of = QVBoxLayout(self)
        for widget in (
            plain_label("Which columns should be predicted?", bold=True),
            self.targets,
            plain_label("A separate fit for each group of rows?", bold=True),
            self.by,
            self._outcome,
            self.message,
            self.buttons,
        ):
            column_of.addWidget(widget)
        self.resize(self.fontMetrics().averageCharWidth() * 64, self.fontMetrics().height() * 22)
        self.targets.itemChanged.connect(self._describe)
        self.by.edited.connect(self._describe)
        self.buttons.accepted.connect(self._ask)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._lane.cancel)
        dataset = self._dataset
        self._looking.submit(lambda _: possible_groups(dataset), self._offer)
        self._describe()

    def _offer(self, values: dict[str, int]) -> None:
        self._values, chosen = values, self.by.value()
        offered = {name: f"For each {name} ({count(size, 'value')})" for name, size in values.items()}
        self.by.set_options({None: ALL_ROWS, **({chosen: chosen} if chosen else {}), **offered})
        self._describe()

    def _ticked(self) -> list[str]:
        items = map(self.targets.item, range(self.targets.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def _describe(self) -> None:
        fits = len(self._ticked()) * self._values.get(self.by.value(), 1)
        self.message.clear()
        self._outcome.setText(f"That makes {count(fits, 'fit')}." if fits else "Tick at least one column.")
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(fits > 0)

    def _ask(self) -> None:
        dataset, targets, by, batch = self._dataset, self._ticked(), self.by.value(), self._document.batch
        before = (set(batch.targets), batch.by) if batch else ({dataset.roles.target}, None)
        if (set(targets), by) == before:
            self.accept()
        else:
            self._lane.submit(lambda _: arranged(dataset, targets, by), self._take, self.message.say)

    def _take(self, found: tuple[Dataset, Batch | None]) -> None:
        self.accept()
        self._document.set_fits(*found, "Make several fits" if found[1] else "Make one fit")
