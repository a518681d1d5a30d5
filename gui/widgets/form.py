"""Rows of named controls, lined up with the Parameter rows among them."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.gui.widgets.parameter import Parameter
from svr_lab.gui.widgets.text import plain_label

LONGEST_NAME = "Function"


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
            row, label = QWidget(), plain_label(name)
            label.setFixedWidth(self.name_width)
            label.setBuddy(control)
            line = QHBoxLayout(row)
            line.setContentsMargins(0, 0, 0, 0)
            line.setSpacing(6)
            line.addWidget(label)
            line.addWidget(control, 1)
        self._rows[control] = row
        self.addWidget(row)

    def set_shown(self, control: QWidget, shown: bool) -> None:
        if self._rows[control].isHidden() == shown:
            self._rows[control].setVisible(shown)
