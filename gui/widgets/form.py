"""Rows of named controls, lined up with the Parameter rows among them."""

from collections.abc import Container

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.gui.widgets.parameter import Parameter
from svr_lab.gui.widgets.text import plain_label

LONGEST_NAME = "Function"


def side_by_side(*parts: QWidget, stretching: Container[QWidget] = (), spacing: int = 6) -> QWidget:
    """One widget with no margins of its own."""
    made = QWidget()
    row = QHBoxLayout(made)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(spacing)
    for part in parts:
        row.addWidget(part, part in stretching)
    return made


def labelled(name: str, control: QWidget, name_width: int = 0) -> QWidget:
    """A width lines the control up with those above and below it."""
    label = plain_label(name)
    label.setBuddy(control)
    if name_width:
        label.setFixedWidth(name_width)
    return side_by_side(label, control, stretching=[control])


class Form(QVBoxLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(4)
        self.name_width = parent.fontMetrics().horizontalAdvance(LONGEST_NAME) + 2
        self._rows: dict[QWidget, QWidget] = {}

    def add(self, control: QWidget, name: str = "") -> None:
        row = control
        if isinstance(control, Parameter):
            control.label.setFixedWidth(self.name_width)
        elif name:
            row = labelled(name, control, self.name_width)
        self._rows[control] = row
        self.addWidget(row)

    def set_shown(self, control: QWidget, shown: bool) -> None:
        if self._rows[control].isHidden() == shown:
            self._rows[control].setVisible(shown)
