"""Where the Predict tab is given the ends and the size of a grid."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.data.table import Heading
from svr_lab.engine.insight.slices import MOST_POINTS
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import plain_label

USUAL_POINTS = 101


class GridEntry(QWidget):
    """An end that is left empty is the data's own."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._heading = Heading("")
        self._range = (0.0, 1.0)
        self.start, self.end = QLineEdit(), QLineEdit()
        self.points = NumberField("Points", "How many evenly spaced points the grid has", whole=True)
        self._usual_points = USUAL_POINTS
        self.points.set_value(USUAL_POINTS)
        self.points.edited.connect(self.changed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for label, field in (("From", self.start), ("to", self.end), ("Points", self.points)):
            row.addWidget(plain_label(label))
            row.addWidget(field, 1 if field is self.points else 2)
        for name, field in (("start", self.start), ("end", self.end)):
            field.setAccessibleName(f"Grid {name}")
            field.setToolTip(f"The grid's {name}; leave it empty for the data's own")
            field.editingFinished.connect(self.changed)

    def set_range(self, heading: Heading, low: float, high: float, points: int = 0) -> None:
        """It takes so many `points` to show the curve, which are offered unless the user has typed a number."""
        if self.points.value() == self._usual_points:
            self._usual_points = min(max(points, USUAL_POINTS), MOST_POINTS)
            self.points.set_value(self._usual_points)
        for field, value in ((self.start, low), (self.end, high)):
            field.setPlaceholderText(format_cell(heading, value))
            if heading != self._heading:
                field.clear()
        self._heading, self._range = heading, (low, high)

    def grid(self) -> tuple[float, float, int]:
        """The start, the end and the number of points, or a Refusal."""
        start, end = (
            parse_cell(self._heading, field.text(), np.array(self._range)) if field.text().strip() else own
            for field, own in zip((self.start, self.end), self._range, strict=True)
        )
        return start, end, int(self.points.value() or 0)
