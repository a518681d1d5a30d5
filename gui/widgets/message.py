"""A line of plain words beside its cause, with the action that mends it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from svr_lab.engine.figures.palette import Tone
from svr_lab.gui.theme import colour
from svr_lab.gui.widgets.text import button, plain_label


class Message(QWidget):
    """Hidden while it has nothing to say."""

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self._tone: Tone = "orange"
        self._action: Callable[[], object] | None = None
        self._label = plain_label(wrap=True)
        self.action_button = button("Mend", "Mend this", self._act)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 5, 6, 5)
        row.addWidget(self._label, 1)
        row.addWidget(self.action_button)
        if closable:
            close = QToolButton()
            close.setText("×")
            close.setAutoRaise(True)
            close.setAccessibleName("Dismiss the message")
            close.setToolTip("Dismiss the message")
            close.clicked.connect(self.clear)
            row.addWidget(close)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def say(self, text: object, action: tuple[str, Callable[[], object]] | None = None, *, calm: bool = False) -> None:
        """`text` may be a Refusal. A `calm` message is information, not a problem."""
        self._tone = "blue" if calm else "orange"
        self._label.setText(str(text))
        self._action = action[1] if action else None
        self.action_button.setVisible(action is not None)
        if action:
            self.action_button.setText(action[0])
            self.action_button.setAccessibleName(action[0])
            self.action_button.setToolTip(action[0])
        self.setVisible(bool(self.text()))
        self.update()

    def clear(self) -> None:
        if self.text():
            self.say("")

    def _act(self) -> None:
        action = self._action
        self.clear()
        if action:
            action()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.fillRect(self.rect(), colour(self._tone, 0.16))
            painter.fillRect(QRectF(0, 0, 3, self.height()), colour(self._tone))
