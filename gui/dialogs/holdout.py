"""Choosing a test set."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QRadioButton, QSpinBox, QVBoxLayout, QWidget

from svr_lab.engine.batches.members import possible_groups
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.subsets import rows_by_value
from svr_lab.engine.insight.holdout_file import with_test_file
from svr_lab.engine.validation import holdout
from svr_lab.engine.wording import count
from svr_lab.gui.dialogs.asking import ask_for_path
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label

ABOUT = "Test rows are kept from the fit and from every choice made for it, and are only used to score it at the end."
USUAL_PERCENT = 20


class HoldoutDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Test set")
        self._document, self._dataset, self._lane, self._looking = document, document.dataset, Lane(self), Lane(self)
        self.path: Path | None = None
        texts = {
            "share": "A share of the rows",
            "column": "The rows where",
            "file": "Another file",
            "rows": f"The {count(len(document.selection), 'selected row')}",
            "none": "No test set",
        }
        self.ways = {way: QRadioButton(text) for way, text in texts.items()}
        for way, choice in self.ways.items():
            choice.setAccessibleName(texts[way])
            choice.setToolTip("Where the test rows come from")
        self.share = QSpinBox(minimum=1, maximum=90, value=USUAL_PERCENT, suffix="%", singleStep=5)
        self.share.setAccessibleName("Share")
        self.share.setToolTip("Replicates and groups stay together, and a series gives its last stretch")
        self.column = Choice("Column", "The column that marks the test rows")
        self.value = Choice("Value", "The test rows' value in that column")
        self.browse = button("Choose…", "A table with the same inputs and target", self._browse)
        self._file_name, self.message = plain_label(wrap=True, muted=True), Message()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._arrange()
        self.ways[self._dataset.holdout.kind if self._dataset.holdout else "share"].setChecked(True)
        self.ways["rows"].setVisible(len(document.selection) > 0)
        self.share.valueChanged.connect(lambda: self.ways["share"].setChecked(True))
        for box in (self.column, self.value):
            box.edited.connect(lambda: self.ways["column"].setChecked(True))
        self.column.edited.connect(self._list_values)
        self.buttons.accepted.connect(self._ask)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._lane.cancel)
        dataset = self._dataset
        self._looking.submit(lambda _: possible_groups(dataset), self._offer)

    def _arrange(self) -> None:
        grid, column = QGridLayout(), QVBoxLayout(self)
        beside: dict[str, list[QWidget]] = {
            "share": [self.share],
            "column": [self.column, self.value],
            "file": [self.browse, self._file_name],
        }
        for row, (way, choice) in enumerate(self.ways.items()):
            for place, widget in enumerate([choice, *beside.get(way, [])]):
                grid.addWidget(widget, row, place)
        grid.setColumnStretch(1, 2)
        grid.setColumnStretch(2, 3)
        now = f" Now it is {self._dataset.holdout.words}." if self._dataset.holdout else ""
        column.addWidget(plain_label(ABOUT + now, wrap=True))
        column.addLayout(grid)
        column.addStretch(1)
        for part in (self.message, Activity(self._lane), self.buttons):
            column.addWidget(part)
        self.resize(self.fontMetrics().averageCharWidth() * 84, self.fontMetrics().height() * 17)

    def _offer(self, values: dict[str, int]) -> None:
        self.column.set_options({name: name for name in values})
        for widget in (self.ways["column"], self.column, self.value):
            widget.setEnabled(bool(values))
        self._list_values()

    def _list_values(self) -> None:
        def show(sizes: dict[str, int]) -> None:
            self.value.set_options({value: f"is {value} ({count(size, 'row')})" for value, size in sizes.items()})
            self.value.set_value(min(sizes, key=sizes.__getitem__, default=None))

        self.value.set_options({})
        if (name := self.column.value()) is not None:
            column = self._dataset.table.column(name)
            self._looking.submit(lambda _: {text: len(rows) for text, rows in rows_by_value(column).items()}, show)

    def _browse(self) -> None:
        self._lane.cancel()  # its end would close this dialog under the file's
        ask_for_path(self, "Open a table of test rows", "All files (*)", self.use_file)

    def use_file(self, path: Path) -> None:
        self.path = path
        self._file_name.setText(path.name)
        self.ways["file"].setChecked(True)
        self.message.clear()

    def _ask(self) -> None:
        way = next(way for way, choice in self.ways.items() if choice.isChecked())
        dataset, settings, batch = self._dataset, self._document.settings, self._document.batch
        targets, by = (batch.targets, batch.by) if batch else ((), None)
        share, name, value = self.share.value() / 100, self.column.value(), self.value.value()
        path, rows = self.path, self._document.selection
        if way == "none" and not dataset.test_rows:
            self.accept()
        elif way == "file" and path is None:
            self._browse()
        elif way == "column" and value is None:
            self.message.say("Choose the column and the value that mark the test rows.")
        else:
            ways: dict[str, Callable[[Job], Dataset]] = {
                "share": lambda _: holdout.with_test_share(dataset, share, settings, targets, by),
                "column": lambda _: holdout.with_test_value(dataset, name, value),
                "file": lambda job: with_test_file(
                    dataset, Path(path or ""), (*targets, *filter(None, [by])), None, job
                ),
                "rows": lambda _: holdout.with_test_rows(dataset, rows),
                "none": lambda _: holdout.without_test_set(dataset),
            }
            self._lane.submit(partial(_chosen, ways[way], dataset, batch is None), self._take, self.message.say)

    def _take(self, dataset: Dataset) -> None:
        self.accept()
        self._document.set_dataset(dataset, "Set the test set" if dataset.test_rows else "Remove the test set")


def _chosen(way: Callable[[Job], Dataset], before: Dataset, alone: bool, job: Job) -> Dataset:
    dataset = holdout.with_inputs_guessed_afresh(before, way(job)) if alone else way(job)
    dataset.samples()  # a test set that leaves too little is refused here, beside its controls
    return dataset
