"""The Compare tab: the pinned fits and the current one, in one plot and one table."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QHBoxLayout, QTableView

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.comparison import (
    COLUMNS,
    comparison_caption,
    comparison_figure,
    comparison_row,
    fit_tone,
)
from svr_lab.engine.insight.importance import leading_inputs
from svr_lab.engine.tuning.changing import settings_for_target
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.linking import link_selection
from svr_lab.gui.views.pane import LivePane, Work
from svr_lab.gui.views.rivals import RivalsButton, RivalsTable
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable


class _Drawn(NamedTuple):
    along: int
    figure: Figure
    caption: str


class CompareView(LivePane):
    """The table's rows are the pinned fits in order, and then the current one."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.along = Choice("Along", "The input along which the fits are drawn")
        self._names: dict[int, str] = {}
        self._along_is_set = False
        self.plot = Plot("Comparison of fits")
        self.table = TextTable("Pinned fits", "Double-click a name to change it")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.pin = button("Pin current fit", "Keep this fit, to compare others with it", document.pin)
        self.rename = button("Rename", "Rename the selected fit", self._begin_rename)
        self.restore = button("Restore settings", "Fit the data with the selected fit's settings", self._restore)
        self.remove = button("Remove", "Unpin the selected fits", self._remove)

        self.rivals, self.try_rivals = RivalsTable(), RivalsButton(document)

        controls = QHBoxLayout()
        controls.addWidget(plain_label("Along"))
        controls.addWidget(self.along, 1)
        controls.addStretch(1)
        for action in (self.try_rivals, self.pin, self.rename, self.restore, self.remove):
            controls.addWidget(action)
        self.body.addWidget(self.rivals)
        self.body.addWidget(self.plot, 5)
        self.body.addLayout(controls)
        self.body.addWidget(self.table, 2)
        self.setContentsMargins(6, 6, 6, 4)

        link_selection(self.plot, document)
        self.along.edited.connect(self._choose_along)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        document.pinned_changed.connect(self.refresh)
        document.edited.connect(self._enable)
        document.result_changed.connect(self._enable)
        self._enable()

    def subject(self) -> Result | None:
        return self.document.result or next(iter(self.document.pinned), None)

    def work(self, result: Result) -> Work:
        current, pinned = self.document.result, self.document.pinned
        names = dict(enumerate(heading.name for heading in result.fit.samples.inputs))
        if names != self._names:
            self._names, self._along_is_set = names, False
            self.along.set_options(names)
        given = self.along.value() if self._along_is_set else None
        self._list_fits()

        def draw(job: Job) -> _Drawn:
            along = leading_inputs(result.fit)[0] if given is None else given
            return _Drawn(
                along, comparison_figure(current, pinned, along, job), comparison_caption(current, pinned, along)
            )

        return draw

    def _choose_along(self) -> None:
        self._along_is_set = True
        self.refresh()

    def leads_to(self, before: Result, result: Result) -> bool:
        return self.document.result is not None and super().leads_to(before, result)

    def present(self, drawn: _Drawn | None) -> None:
        self.plot.show_figure(drawn.figure if drawn else None)
        if drawn:
            self.along.set_value(drawn.along)
            self._along_is_set |= self.document.project.result is not None  # rough first fits may change their mind
            self.caption.setText(drawn.caption)
        elif self.isVisible():
            self._list_fits()

    def _list_fits(self) -> None:
        self.rivals.show_result(self.document.result)
        pinned = self.document.pinned
        rows = [comparison_row(result) for result in (*pinned, self.document.result) if result]
        cells = Cells(
            list(COLUMNS),
            len(rows),
            lambda row, column: rows[row][column],
            words=[list(COLUMNS).index(name) for name in ("Name", "Kernel", "Data")],
            tips=list(COLUMNS.values()),
            editable=lambda row, column: column == 0 and row < len(pinned),
            edit=lambda row, column, name: self._set_name(row, name),
            swatch=lambda row: fit_tone(row, len(pinned)),
        )
        self.table.show_cells(cells)
        self._enable()

    def _chosen(self) -> list[int]:
        return [row for row in self.table.selected_rows() if row < len(self.document.pinned)]

    def _enable(self) -> None:
        chosen = self._chosen()
        self.pin.setEnabled(self.document.settled)
        self.rename.setEnabled(len(chosen) == 1)
        self.restore.setEnabled(len(chosen) == 1)
        self.remove.setEnabled(bool(chosen))

    def _begin_rename(self) -> None:
        self.table.edit(self.table.model().index(self._chosen()[0], 0))

    def _set_name(self, row: int, name: str) -> None:
        pinned, name = list(self.document.pinned), " ".join(name.split())
        if row >= len(pinned) or name in ("", pinned[row].name):
            return
        if name in (self.table.cells.text(other, 0) for other in range(self.table.cells.rows)):
            self.message.say(f"Another fit is already named “{name}”.")
            return
        pinned[row] = replace(pinned[row], name=name)
        self.document.set_pinned(tuple(pinned), "Rename fit")

    def _restore(self) -> None:
        result = self.document.pinned[self._chosen()[0]]
        settings = settings_for_target(result.settings, result.fit.samples, self.document.dataset)
        self.document.set_settings(settings, "Restore settings")

    def _remove(self) -> None:
        chosen = self._chosen()
        self.table.clearSelection()
        kept = tuple(result for row, result in enumerate(self.document.pinned) if row not in chosen)
        self.document.set_pinned(kept, "Remove pinned fit")
