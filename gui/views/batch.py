"""The All fits tab: several fits in one table, and their small plots side by side."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QTableView, QVBoxLayout, QWidget

from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.members import open_key
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.figures.figure import Figure
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable

if TYPE_CHECKING:
    from svr_lab.engine.batches.overview import Overview

PLOTS_AT_ONCE, PLOTS_ACROSS = 6, 3
MOST_ROWS_IN_VIEW, MOST_PROBLEMS = 6.5, 3


class BatchView(QWidget):
    """`fit_opened` asks the window to turn to the fit that was clicked."""

    fit_opened = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._lane = document, Lane(self)
        self._asked: Batch | None = None
        self._overview: Overview | None = None
        self._figures: list[Figure] = []
        self._first = self._drawn = 0
        self._drawing = QTimer(self, singleShot=True, interval=5)
        self._drawing.timeout.connect(self._draw_next)
        self.plots: list[Plot] = []
        self.summary, self.caption = plain_label(wrap=True, bold=True), plain_label(wrap=True, muted=True)
        self.problems = Message()
        self.table = TextTable("Fits", "Click a fit to open it in the other tabs")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.earlier = button("‹", "Show the plots before these", partial(self._turn, -1))
        self.later = button("›", "Show the plots after these", partial(self._turn, 1))
        self.earlier.setAccessibleName("Earlier plots")
        self.later.setAccessibleName("Later plots")
        self._place = plain_label(muted=True)
        self._arrange()
        self.table.clicked.connect(self._open_row)
        self.table.activated.connect(self._open_row)
        document.batch_changed.connect(self._follow)
        document.stopped.connect(self._show_problems)

    def _arrange(self) -> None:
        self._grid, footer, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        self._grid.setSpacing(4)
        footer.addWidget(self.caption, 1)
        for widget in (self.earlier, self._place, self.later):
            footer.addWidget(widget)
        for pager in (self.earlier, self.later):
            pager.setFixedWidth(2 * self.fontMetrics().height())
        column.setContentsMargins(6, 6, 6, 4)
        for part in (self.summary, self.problems, self.table):
            column.addWidget(part)
        column.addLayout(self._grid, 1)
        column.addStretch()
        column.addLayout(footer)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        batch, before = self._document.batch, self._asked
        grown = bool(batch and before and batch.results[: len(before.results)] == before.results)
        if not grown or not self.isVisible():
            self._lane.cancel()
        if not grown or not self._overview:
            self._asked = None
            self._show(None)
        if batch and self.isVisible():
            self._asked = batch
            work = partial(_drawn, self._document.dataset, batch)
            self._lane.submit(work, self._show, self.problems.say, interrupt=False)

    def _show(self, found: "tuple[Overview, list[Figure], str] | None") -> None:
        self._overview, self._figures, caption = found or (None, [], "")
        overview, opened = self._overview, open_key(self._document.dataset)
        self.caption.setText(f"{caption} Click one to open it." if self._figures else "")
        waiting = "The fits are on their way…" if self._document.batch else ""
        self.summary.setText(overview.summary if overview and overview.entries else waiting)
        self.table.setVisible(bool(self._figures))
        cells = Cells()
        if overview:
            rows, marked = overview.rows, [key_of(entry.result) == opened for entry in overview.entries]
            cells = Cells(
                overview.header,
                len(rows),
                lambda row, column: rows[row][column],
                overview.words,
                swatch=lambda row: "blue" if marked[row] else "muted",
            )
        self.table.show_cells(cells)
        in_view = min(cells.rows, MOST_ROWS_IN_VIEW) * self.table.verticalHeader().defaultSectionSize()
        bar = self.table.horizontalScrollBar().sizeHint().height() * (
            self.table.horizontalHeader().length() > self.width()
        )
        self.table.setFixedHeight(int(in_view) + self.table.horizontalHeader().sizeHint().height() + bar + 4)
        self._show_problems()
        self._turn(0)

    def _show_problems(self) -> None:
        document, problems = self._document, self._overview.problems if self._overview else ()
        if document.batch and not document.batch.complete and not document.working:
            if not self._figures:
                self.summary.clear()
            self.problems.say("Not every fit has been made.", ("Make the rest", document.resume), calm=True)
        else:
            more = [f"And {len(problems) - MOST_PROBLEMS:,} more, which the report lists."]
            self.problems.say(" ".join([*problems[:MOST_PROBLEMS], *more * (len(problems) > MOST_PROBLEMS)]))

    def _turn(self, pages: int) -> None:
        total = len(self._figures)
        last_page = max(total - 1, 0) // PLOTS_AT_ONCE * PLOTS_AT_ONCE
        self._first = min(max(self._first + pages * PLOTS_AT_ONCE, 0), last_page) if total else self._first
        self._place.setText(f"{self._first + 1:,}–{min(self._first + PLOTS_AT_ONCE, total):,} of {total:,}")
        self.earlier.setEnabled(self._first > 0)
        self.later.setEnabled(self._first < last_page)
        for widget in (self.earlier, self._place, self.later):
            widget.setVisible(total > PLOTS_AT_ONCE)
        across = 2 if total == 4 else PLOTS_ACROSS
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < total)
            self._grid.addWidget(plot, *divmod(place, across))
        if pages:
            self.table.scrollTo(self.table.model().index(self._first, 0), QTableView.ScrollHint.PositionAtTop)
        self._drawn = 0
        self._drawing.start()

    def _draw_next(self) -> None:
        """One plot for each turn of the event loop, since six at once would stall the window."""
        place, total = self._drawn, len(self._figures)
        if place >= min(total, PLOTS_AT_ONCE):
            return
        if place == len(self.plots):
            self.plots.append(plot := Plot(f"Small plot {place + 1}"))
            plot.setCursor(Qt.CursorShape.PointingHandCursor)
            plot.clicked.connect(lambda _: self._open(self._first + place))
            self._grid.addWidget(plot, *divmod(place, 2 if total == 4 else PLOTS_ACROSS))
        self.plots[place].show_figure(self._figures[self._first + place] if self._first + place < total else None)
        self._drawn += 1
        self._drawing.start()

    def _open_row(self, index: QModelIndex) -> None:
        if len(self.table.selected_rows()) <= 1:  # several are selected to be copied
            self._open(index.row())

    def _open(self, place: int) -> None:
        if self._overview and 0 <= place < len(self._overview.entries):
            self._document.open_fit(key_of(self._overview.entries[place].result))
            self.fit_opened.emit()


def _drawn(dataset: Dataset, batch: Batch, job: Job) -> "tuple[Overview, list[Figure], str]":
    from svr_lab.engine.batches.figures import small_caption, small_figures
    from svr_lab.engine.batches.overview import overview_of

    overview = overview_of(dataset, batch, job.part(0, 0.5))
    return overview, small_figures(overview.entries, job.part(0.5, 1)), small_caption(overview.entries)
