"""Editing a plot's title, labels, limits, colours and grid. Each change is made at once, and can be undone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.styling import Styling, check_limits
from svr_lab.engine.insight.axis_limits import limit_text, parse_limit
from svr_lab.engine.insight.styled_rows import check_styling, has_rows
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.styles import StyledPlot
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, check_box, plain_label

SIDES, ENDS = ("x", "y"), {"low": "lower", "high": "upper"}
FIELD_LETTERS = 34


class StylingForm(QWidget):
    edited = Signal()
    refused = Signal(str)

    def __init__(self, plot: StyledPlot) -> None:
        super().__init__()
        self._plot, self._lane = plot, Lane(self)
        self.title = self._field("Title", "The title above the plot", "None", self._edit_title)
        self.labels = {
            side: self._field(f"{side} label", f"The words on the {side} axis", "None", partial(self._edit_label, side))
            for side in SIDES
        }
        self.limits = {
            (side, end): self._field(
                f"{word} {side} limit", "Leave it empty to show all", "Auto", partial(self._edit_limit, side, end)
            )
            for side in SIDES
            for end, word in ENDS.items()
        }
        columns = {"": "Nothing"} | {name: name for name in plot.document.dataset.table.names}
        self.colour_by = Choice("Colour by", "The column whose values colour the points", columns)
        self.means = check_box("Replicates as mean ± SD", "One point for the rows that have the same inputs")
        self.grid = check_box("Grid", "Lines across the plot at each tick")
        self.colour_by.edited.connect(lambda name: self._check_and_change(colour_by=name))
        self.means.clicked.connect(lambda on: self._check_and_change(means=on))
        self.grid.clicked.connect(lambda on: self._change(grid=on))
        self._lay_out()
        self._show()

    def reset(self) -> None:
        self._lane.cancel()
        self._apply(Styling(self._plot.styling.plot))

    def _field(self, name: str, tip: str, empty: str, commit: Callable[[str], None]) -> QLineEdit:
        field = QLineEdit(placeholderText=empty, maxLength=500)
        field.setAccessibleName(name)
        field.setToolTip(tip)
        field.editingFinished.connect(lambda: commit(field.text()) if field.isModified() else None)
        return field

    def _lay_out(self) -> None:
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Title", self.title)
        self.title.setMinimumWidth(FIELD_LETTERS * self.fontMetrics().averageCharWidth())
        for side in SIDES:
            form.addRow(f"{side} label", self.labels[side])
            row = QHBoxLayout()
            for widget in (self.limits[side, "low"], plain_label("to"), self.limits[side, "high"]):
                row.addWidget(widget)
            form.addRow(f"{side} from", row)
            form.setRowVisible(row, not getattr(self._plot.figure, side).categories)
        for name, control in (("Colour by", self.colour_by), ("", self.means)):
            form.addRow(name, control)
            form.setRowVisible(control, has_rows(self._plot.figure))
        form.addRow("", self.grid)

    def _show(self) -> None:
        figure, styling = self._plot.figure, self._plot.styling
        self.title.setText(figure.title if styling.title is None else styling.title)
        for side in SIDES:
            axis, wanted = getattr(figure, side), getattr(styling, side)
            self.labels[side].setText(axis.label if wanted.label is None else wanted.label)
            for end in ENDS:
                self.limits[side, end].setText(limit_text(axis, getattr(wanted, end)))
        for field in (self.title, *self.labels.values(), *self.limits.values()):
            field.setCursorPosition(0)
        self._show_marks()

    def _show_marks(self) -> None:
        styling = self._plot.styling
        self.colour_by.set_value(styling.colour_by)
        self.means.setChecked(styling.means)
        self.grid.setChecked(styling.grid)

    def _edit_title(self, text: str) -> None:
        self._change(title=None if text == self._plot.figure.title else text)

    def _edit_label(self, side: str, text: str) -> None:
        label = None if text == getattr(self._plot.figure, side).label else text
        self._change(**{side: replace(getattr(self._plot.styling, side), label=label)})

    def _edit_limit(self, side: str, end: str, text: str) -> None:
        figure, styling = self._plot.figure, self._plot.styling
        try:
            limit: dict[str, Any] = {end: parse_limit(getattr(figure, side), text)}
            styling = replace(styling, **{side: replace(getattr(styling, side), **limit)})
            check_limits(figure, styling)
        except Refusal as refusal:
            self._show()
            self.refused.emit(str(refusal))
        else:
            self._apply(styling)

    def _check_and_change(self, **changes: Any) -> None:
        """Looking for replicates takes a look at every cell."""
        wanted = replace(self._plot.styling.without_limits(), **changes)
        check = partial(check_styling, self._plot.figure, wanted, self._plot.document.dataset)

        def refuse(refusal: Refusal) -> None:
            self._show_marks()
            self.refused.emit(str(refusal))

        self._lane.submit(lambda _: check(), lambda _: self._change(**changes), refuse)

    def _change(self, **changes: Any) -> None:
        self._apply(replace(self._plot.styling, **changes))

    def _apply(self, styling: Styling) -> None:
        self._plot.restyle(styling)
        self._show()
        self.edited.emit()


class StylingDialog(QDialog):
    def __init__(self, plot: StyledPlot, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit plot")
        self.form, self.message = StylingForm(plot), Message()
        self.form.refused.connect(self.message.say)
        self.form.edited.connect(self.message.clear)
        actions = QHBoxLayout()
        for each in (button("Reset", "Take back every change", self.form.reset), button("Done", "Close", self.accept)):
            each.setAutoDefault(False)  # Enter belongs to the fields.
            actions.addWidget(each)
        actions.insertStretch(1)
        page = QVBoxLayout(self)
        page.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        page.addWidget(self.form)
        page.addWidget(self.message)
        page.addLayout(actions)
