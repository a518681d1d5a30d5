"""The Table tab's formulas: the filter, and the row in which a derived column is written."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.formula_text import quoted_name
from svr_lab.engine.data.table_work import filtered, with_column, without_column
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.column_formula_field import ColumnFormulaField
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label


class TableEdits:
    """Edits that go through every row, and so are made in a worker."""

    def __init__(self, document: Document, message: Message) -> None:
        self.document, self._message = document, message
        self._lane = Lane(message, keeps_all=True)

    def make(self, edit: Callable[[Dataset], Dataset], label: str, then: Callable[[], object] | None = None) -> None:
        before, history = self.document.dataset, self.document.history

        def take(after: Dataset) -> None:
            if self.document.dataset is before:
                self.document.set_dataset(after, label)
                if then:
                    then()
            elif self.document.history is history:  # another edit came in between
                self.make(edit, label, then)

        self._lane.submit(lambda _: _fittable(edit(before)), take, self._message.say)


class FilterField(ColumnFormulaField):
    def __init__(self, edits: TableEdits) -> None:
        super().__init__("Filter", "Show and fit only the rows that meet a condition. Press Enter to apply it.")
        self._edits = edits
        self._shown: tuple[object, str] | None = None
        self.setClearButtonEnabled(True)
        self.returnPressed.connect(self._apply)
        self.textEdited.connect(lambda text: None if text else self._apply())
        edits.document.dataset_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        document = self._edits.document
        dataset = document.dataset
        self.offer_names(dataset.table.names)
        self.setPlaceholderText(f"Keep only rows where…  {quoted_name(dataset.roles.target)} > 0")
        if self._shown != (document.history, dataset.where):
            self._shown = document.history, dataset.where
            self.setText(dataset.where)

    def _apply(self) -> None:
        if (condition := self.text().strip()) != self._edits.document.dataset.where:
            self._edits.make(partial(filtered, condition=condition), "Filter the rows" if condition else "Use all rows")


class ColumnEditor(QWidget):
    """Hidden until it is asked for. `added` carries the name of a new column."""

    added = Signal(str)

    def __init__(self, edits: TableEdits) -> None:
        super().__init__()
        self._edits = edits
        self.name = QLineEdit(placeholderText="Name")
        self.name.setAccessibleName("Name of the column")
        self.name.setToolTip("The new column's name")
        self.formula = ColumnFormulaField("Formula", "It follows edits, and is applied to the files that you predict.")
        self.apply_button = button("Apply", "Work the column out", self._apply)
        self.remove_button = button("Remove", "Remove this column", lambda: self.remove(self.name.text()))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.name, 1)
        row.addWidget(plain_label("="))
        row.addWidget(self.formula, 3)
        for action in (self.apply_button, self.remove_button, button("Cancel", "Close this row", self.hide)):
            row.addWidget(action)
        self.name.returnPressed.connect(self.formula.setFocus)
        self.formula.returnPressed.connect(self._apply)
        edits.document.replaced.connect(self.hide)
        self.hide()

    def edit(self, name: str = "") -> None:
        """The formula of this derived column, or of a new one."""
        table = self._edits.document.dataset.table
        numbers = [quoted_name(each.name) for each in table.headings if each.kind == "number"]
        self.name.setText(name)
        self.name.setReadOnly(bool(name))
        self.formula.offer_names(table.names[: table.names.index(name)] if name else table.names)
        self.formula.setPlaceholderText(f"A formula, such as {numbers[0]} / {numbers[1]}" if numbers[1:] else "Formula")
        self.formula.setText(table.column(name).heading.formula if name else "")
        self.remove_button.setVisible(bool(name))
        self.show()
        (self.formula if name else self.name).setFocus()

    def remove(self, name: str) -> None:
        self._edits.make(partial(without_column, name=name), "Remove a column", self.hide)

    def _apply(self) -> None:
        name, formula = " ".join(self.name.text().split()), self.formula.text()
        is_new = name not in self._edits.document.dataset.table.names

        def done() -> None:
            self.hide()
            if is_new:
                self.added.emit(name)

        edit = partial(with_column, name=name, formula=formula)
        self._edits.make(edit, "Add a column" if is_new else "Change a formula", done)


def _fittable(dataset: Dataset) -> Dataset:
    """So that a refusal comes beside the formula, which is still there to be corrected."""
    replace(dataset, subset=None).samples()
    return dataset
