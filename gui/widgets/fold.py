"""A section that folds to one line, which then sums it up."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from svr_lab.gui.widgets.text import plain_label


class Fold(QWidget):
    """It is folded at first, and remembers how the user left it."""

    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self._key = f"window/unfolded/{title}"
        self.body, self.summary = QWidget(), plain_label(wrap=True, muted=True)
        self.toggle = QToolButton(autoRaise=True)
        self.toggle.setCheckable(True)
        self.toggle.setText(title)
        self.toggle.setAccessibleName(title)
        self.toggle.setToolTip(tip)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setIconSize(self.toggle.iconSize() * 0.6)
        self.toggle.setChecked(bool(QSettings().value(self._key, False, bool)))
        heading = QHBoxLayout()
        heading.setSpacing(6)
        heading.addWidget(self.toggle, 0, Qt.AlignmentFlag.AlignTop)
        heading.addWidget(self.summary, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.body)
        heading.addStretch()
        self.toggle.toggled.connect(self._unfold)
        self.toggle.clicked.connect(lambda unfolded: QSettings().setValue(self._key, unfolded))
        self._unfold(self.toggle.isChecked())

    @staticmethod
    def align(*folds: "Fold") -> None:
        """So that their summaries make one column."""
        width = max(fold.toggle.sizeHint().width() for fold in folds)
        for fold in folds:
            fold.toggle.setFixedWidth(width)

    def hold_open(self, held: bool) -> None:
        """While it is held, it is just its body."""
        if held != self.toggle.isHidden():
            self.toggle.setHidden(held)
            self.toggle.setChecked(held or bool(QSettings().value(self._key, False, bool)))

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.body.setVisible(unfolded)
        self.summary.setVisible(not unfolded)
