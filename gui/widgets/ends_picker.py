"""A list of ways to set a span, over the fields for its two ends."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import side_by_side
from svr_lab.gui.widgets.text import plain_label


class EndsPicker(QWidget):
    """A subclass shows `fields` while the chosen way needs them."""

    edited = Signal(object)

    def __init__(self, choice: Choice, first: QWidget, last: QWidget) -> None:
        super().__init__()
        self.choice, self.fields = choice, side_by_side(first, plain_label("to"), last, stretching=(first, last))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(choice)
        column.addWidget(self.fields)
        self.setFocusProxy(choice)
