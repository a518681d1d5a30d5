"""The paper's printed values beside the right ones."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from svr_lab.engine.theory.misprints import misprints
from svr_lab.gui.widgets.text import plain_label

INTRODUCTION = (
    "Smola, Murata, Schölkopf and Müller, “Asymptotically Optimal Choice of ε-Loss for Support Vector Machines” "
    "(1998). SVR Lab computes everything from the paper's definitions. None of these slips changes its conclusion."
)


class MisprintsPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(12)
        for place, title in enumerate(("Place", "Printed", "Right", "Remark")):
            grid.addWidget(plain_label(title, bold=True), 0, place)
            grid.setColumnStretch(place, 1)
        for row, found in enumerate(misprints(), 1):
            for place, text in enumerate((found.place, found.printed, found.right, found.remark)):
                grid.addWidget(plain_label(text, wrap=True, muted=place == 3), row, place, Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.setSpacing(16)
        column.addWidget(plain_label(INTRODUCTION, wrap=True))
        column.addLayout(grid)
        column.addStretch(1)
