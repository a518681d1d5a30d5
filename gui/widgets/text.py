"""Labels and buttons. Their text is never read as markup."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QCheckBox, QLabel, QPushButton


def plain_label(text: str = "", *, wrap: bool = False, muted: bool = False, bold: bool = False) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if wrap:
        label.setMinimumWidth(1)  # or one long word would widen the whole panel
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setAccessibleName(text.replace("&", ""))
    made.clicked.connect(lambda: action())
    return made


def check_box(text: str, tip: str, *, checked: bool = False) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    made.setAccessibleName(text.replace("&", ""))
    made.setChecked(checked)
    return made


def narrowed(made: QPushButton) -> QPushButton:
    """No wider than its word, where a style would give every button the width of a dialog's."""
    metrics = made.fontMetrics()
    made.setFixedWidth(metrics.horizontalAdvance(made.text()) + metrics.height() * (2 if made.menu() else 1))
    return made
