"""The button that scores other methods, and the table of their scores."""

from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from svr_lab.engine.insight import rivalry
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.text import plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable

TIP = "Score a straight line, PLS, a tree ensemble and, on one input, a four-parameter logistic on the same folds"


class RivalsButton(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__("Try other methods")
        self._scorer = document.rivals
        self.setAccessibleName(self.text())
        self.setToolTip(TIP)
        self.clicked.connect(lambda: document.rivals.score())
        for changed in (document.result_changed, document.edited, document.rivals_lane.busy_changed):
            changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.setEnabled(self._scorer.possible)


class RivalsTable(QWidget):
    """Hidden until the fit has rivals."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.method = plain_label(wrap=True, bold=True), plain_label(wrap=True, muted=True)
        self.table = TextTable("Other methods", "Each method's error on the same held-out rows")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 6)
        for widget in (self.verdict, self.table, self.method):
            column.addWidget(widget)
        self.hide()

    def show_result(self, result: Result | None) -> None:
        rows = rivalry.table(result) if result else ()
        self.setVisible(bool(rows))
        if result and rows:
            self.verdict.setText(rivalry.verdict(result))
            self.method.setText(rivalry.method(result))
            self.table.show_cells(Cells(rivalry.HEADER, len(rows), lambda row, column: rows[row][column], words=(0, 2)))
            header, frame = self.table.horizontalHeader().sizeHint().height(), 2 * self.table.frameWidth()
            self.table.setFixedHeight(header + self.table.verticalHeader().length() + frame)
