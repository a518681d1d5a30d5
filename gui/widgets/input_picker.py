"""The list in which inputs are ticked. With many columns it can be searched, and ticked all at once."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QVBoxLayout, QWidget

from svr_lab.engine.cli.column_lists import column_names, expanded
from svr_lab.engine.errors import Refusal
from svr_lab.gui.widgets.text import button, narrowed

MOST_IN_VIEW = 5
MOST_UNSEARCHED = 10


class InputPicker(QWidget):
    """`edited` carries the ticked names, which may be none. All and None act on the columns that the search shows."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._columns: Sequence[str] = ()
        self._names: list[str] = []
        self._listed: list[str] = []
        self._ticked: set[str] = set()
        self._by_hand_only: Collection[str] = ()
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Inputs")
        self.list.setToolTip("Tick the columns to predict from")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = QLineEdit(placeholderText="Search, or 1-100", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the inputs")
        self.search.setToolTip("A part of a name, or ranges of names or places, such as 400-700 or 1-100, 105")
        self.all_button = narrowed(button("All", "Tick all the columns that are listed", self._tick_all))
        self.none_button = narrowed(button("None", "Untick all the columns that are listed", self._tick_none))
        self._tools = QWidget()
        row, column = QHBoxLayout(self._tools), QVBoxLayout(self)
        for layout, widgets in (
            (row, (self.search, self.all_button, self.none_button)),
            (column, (self._tools, self.list)),
        ):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(3)
            for widget in widgets:
                layout.addWidget(widget)
        self.setFocusProxy(self.list)
        self.search.textChanged.connect(self._list)
        self.list.itemChanged.connect(self._take_ticks, Qt.ConnectionType.QueuedConnection)

    def show_columns(
        self, columns: Sequence[str], names: list[str], ticked: Collection[str], by_hand_only: Collection[str]
    ) -> None:
        """`names` are offered, among all the table's `columns`. All passes over those `by_hand_only`."""
        if set(columns).isdisjoint(self._columns[:1]) or len(names) <= MOST_UNSEARCHED:
            with QSignalBlocker(self.search):
                self.search.clear()
        self._columns, self._names, self._ticked, self._by_hand_only = columns, names, set(ticked), by_hand_only
        self._tools.setVisible(len(names) > MOST_UNSEARCHED)
        self._list()
        self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_height()

    def _fit_height(self) -> None:
        in_view = len(self._names) if len(self._names) <= MOST_IN_VIEW else MOST_IN_VIEW + 0.5
        self.list.setFixedHeight(int(in_view * max(self.list.sizeHintForRow(0), self.fontMetrics().height())) + 6)

    def _list(self) -> None:
        with QSignalBlocker(self.list):
            if (listed := self._matching(self.search.text().strip())) != self._listed:
                self._listed = listed
                self.list.clear()
                self.list.addItems(listed)
            states = Qt.CheckState.Unchecked, Qt.CheckState.Checked
            for index, name in enumerate(listed):
                self.list.item(index).setCheckState(states[name in self._ticked])

    def _matching(self, text: str) -> list[str]:
        if "-" in text or "," in text:
            with suppress(Refusal):
                if ranged := set(expanded(column_names(text), self._columns)).intersection(self._names):
                    return [name for name in self._names if name in ranged]
        return [name for name in self._names if text.casefold() in name.casefold()]

    def _take_ticks(self) -> None:
        checked = Qt.CheckState.Checked
        ticked = {name for index, name in enumerate(self._listed) if self.list.item(index).checkState() == checked}
        self._tick(self._ticked.difference(self._listed) | ticked)

    def _tick_all(self) -> None:
        self._tick(self._ticked | set(self._listed).difference(self._by_hand_only))

    def _tick_none(self) -> None:
        self._tick(self._ticked.difference(self._listed))

    def _tick(self, ticked: set[str]) -> None:
        if ticked != self._ticked:
            self._ticked = ticked
            self._list()
            self.edited.emit(tuple(name for name in self._names if name in ticked))
