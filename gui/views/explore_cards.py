"""The Explore tab's grid of inputs. Only the cards in sight exist, so hundreds of inputs cost no more than ten."""

import html
import math
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QScrollBar, QSizePolicy, QVBoxLayout, QWidget

from svr_lab.engine.insight.traces import Profile, Profiler
from svr_lab.engine.optimising.goal import Limit
from svr_lab.gui.plots.trace_plot import MARGIN, TracePlot
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import plain_label

# In lines of text: the least size of a card, and the room for the y axis' labels.
LEAST_WIDTH, LEAST_HEIGHT, GUTTER = 10, 9, 3
WHEEL_STEP = 120


class Card(QWidget):
    """One input: its name, its trace and its value, which lies between its limits while a goal is being set."""

    typed = Signal(object)
    limited = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.index, self._name, self._label = -1, "", ""
        self.title, self.plot = plain_label(bold=True), TracePlot()
        self.value, self.low, self.high = QLineEdit(), QLineEdit(), QLineEdit()
        self.level, self.only = (
            Choice("Level", "The level"),
            Choice("Allowed level", "The level that the optimiser keeps to"),
        )
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fields = QHBoxLayout()
        self._fields.setSpacing(2)
        for field, share in ((self.low, 3), (self.value, 4), (self.high, 3), (self.level, 1), (self.only, 1)):
            self._fields.addWidget(field, share)
        for widget in (self.title, self.low, self.value, self.high, self.level, self.only):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for field, word in ((self.low, "min"), (self.value, "empty"), (self.high, "max")):
            field.setAlignment(Qt.AlignmentFlag.AlignCenter)
            field.setPlaceholderText(word)
            field.editingFinished.connect(partial(self._commit, field))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 4)
        column.setSpacing(1)
        column.addWidget(self.title)
        column.addWidget(self.plot, 1)
        column.addLayout(self._fields)
        self.level.edited.connect(self.typed)
        self.only.edited.connect(lambda level: self.limited.emit(Limit(self._name, level, level)))

    def take(self, profiler: Profiler, index: int, gutter: int, limits: dict[str, Limit] | None) -> None:
        heading, is_free = profiler.inputs[index], index not in profiler.derived.indices
        for field in (self.low, self.value, self.high) if (index, heading.name) != (self.index, self._name) else ():
            field.setModified(False)  # what was being typed was meant for another input
        self.index, self._name, self._label, self.plot.gutter = index, heading.name, heading.label, gutter
        self.title.setContentsMargins(gutter, 0, 0, 0)
        self._fields.setContentsMargins(gutter + MARGIN, 0, MARGIN, 0)
        self._show_title()
        levels = {name: name for name in (heading.levels[int(code)] for code in profiler.domain.levels.get(index, ()))}
        limit = (limits or {}).get(heading.name, Limit(heading.name))
        self.level.set_options(levels)
        self.only.set_options({"": "Any", **{name: f"Only {name}" for name in levels}})
        self.only.set_value(limit.low)
        _set_text(self.low, limit.low)
        _set_text(self.high, limit.high)
        how = "Drag across the plot, or type a value" if is_free else f"It is worked out as {heading.formula}"
        for widget, name, tip, shown in (
            (self.plot, "Trace of", how, True),
            (self.value, "Value of", how, not levels),
            (self.level, "Level of", how, bool(levels)),
            (self.low, "Lowest", "The lowest value for the optimiser", limits is not None and not levels),
            (self.high, "Highest", "The highest value for the optimiser", limits is not None and not levels),
            (self.only, "Allowed level of", "The level for the optimiser", limits is not None and bool(levels)),
        ):
            widget.setAccessibleName(f"{name} {heading.name}")
            widget.setToolTip(f"<p>{html.escape(heading.label)}: {html.escape(tip[0].lower() + tip[1:])}</p>")
            widget.setVisible(shown)
        for widget in (self.plot, self.value, self.level):
            widget.setEnabled(is_free)

    def show_profile(self, profiler: Profiler, profile: Profile | None) -> None:
        self.plot.show_trace(profile, self.index)
        if profile:
            _set_text(self.value, text := profiler.text(self.index, profile.row[self.index]))
            self.level.setCurrentIndex(self.level.findText(text))

    def _commit(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            if field is self.value:
                self.typed.emit(field.text())
            else:
                self.limited.emit(Limit(self._name, self.low.text().strip(), self.high.text().strip()))

    def _show_title(self) -> None:
        room = self.width() - self.plot.gutter - MARGIN
        self.title.setText(self.title.fontMetrics().elidedText(self._label, Qt.TextElideMode.ElideMiddle, room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_title()


def _set_text(field: QLineEdit, text: str) -> None:
    if text != field.text() and not (field.hasFocus() and field.isModified()):  # never under the user's fingers
        field.setText(text)
        field.setCursorPosition(0)


class CardGrid(QWidget):
    """`made` carries each new card, and `turned` says that other inputs are in sight."""

    made = Signal(object)
    turned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self._spare: list[Card] = []
        self._profiler: Profiler | None = None
        self._inputs: list[int] = []
        self._limits: dict[str, Limit] | None = None
        self._wheel = 0
        self.bar = QScrollBar(self)
        self.bar.setAccessibleName("More inputs")
        self.bar.setToolTip("More inputs")
        self.bar.valueChanged.connect(lambda _: self._lay_out())
        self.setMinimumHeight(7 * self.fontMetrics().height())

    def offer(self, profiler: Profiler | None, inputs: list[int], limits: dict[str, Limit] | None) -> None:
        """With `limits`, the cards have fields for them."""
        if (profiler, inputs, limits) != (self._profiler, self._inputs, self._limits):
            self._profiler, self._inputs, self._limits = profiler, inputs, limits
            self._lay_out()

    def _lay_out(self) -> None:
        line, total = self.fontMetrics().height(), len(self._inputs)
        gutter, bar = GUTTER * line, self.bar.sizeHint().width()
        columns = max((self.width() - gutter - bar) // (LEAST_WIDTH * line), 1)
        needed, in_sight = max(-(-total // columns), 1), max(self.height() // (LEAST_HEIGHT * line), 1)
        rows = min(range(needed, max(needed, min(in_sight, total)) + 1), key=self._misshapen)
        columns, in_sight = max(-(-total // rows), 1) if rows <= in_sight else columns, min(rows, in_sight)
        self.bar.blockSignals(True)
        self.bar.setRange(0, rows - in_sight)
        self.bar.blockSignals(False)
        self.bar.setPageStep(in_sight)
        self.bar.setVisible(rows > in_sight)
        self.bar.setGeometry(self.width() - bar, 0, bar, self.height())
        width = (self.width() - gutter - bar * (rows > in_sight)) // columns
        height = self.height() // in_sight
        shown = self._inputs[self.bar.value() * columns :][: in_sight * columns]
        while len(self._spare) < len(shown):
            self._spare.append(Card(self))
            self.made.emit(self._spare[-1])
        self.cards = self._spare[: len(shown)]
        for place, (card, index) in enumerate(zip(self.cards, shown, strict=True)):
            assert self._profiler
            row, column = divmod(place, columns)
            own = gutter * (column == 0)
            card.setGeometry(gutter + column * width - own, row * height, width + own, height)
            card.take(self._profiler, index, own, self._limits)
        for card in self._spare:
            card.setVisible(card in self.cards)
        self.turned.emit()

    def _misshapen(self, rows: int) -> float:
        """How far from square the cards would be, in so many rows."""
        columns = max(-(-len(self._inputs) // rows), 1)
        return abs(math.log((self.width() + 1) / columns / ((self.height() + 1) / rows)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        steps = int(self._wheel / WHEEL_STEP)
        self._wheel -= steps * WHEEL_STEP
        self.bar.setValue(self.bar.value() - steps)
