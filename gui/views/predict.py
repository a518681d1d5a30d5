"""The Predict tab: new rows, the curve and its slope on a grid, reading it backwards, and its standards."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout

from svr_lab.engine.arrays import thin
from svr_lab.engine.data.reading import Ambiguous
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.answers import Answer, curve_on_grid, inputs_for, predict_rows, standards_of
from svr_lab.engine.insight.calibration import is_curve, looks_like_calibration
from svr_lab.engine.insight.slices import points_for_cycles, typical_row
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.storage.columns import followed_by
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import checked_validation
from svr_lab.engine.validation.result import Result
from svr_lab.gui.dialogs.csv_saver import CsvSaver
from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.explore_effects import EffectsPlot
from svr_lab.gui.views.linking import link_selection
from svr_lab.gui.views.pane import Pane, Work
from svr_lab.gui.views.predict_entry import RowEntry
from svr_lab.gui.views.predict_grid import GridEntry
from svr_lab.gui.views.predict_several import work_for_all
from svr_lab.gui.views.predict_table import AnswerTable
from svr_lab.gui.views.predict_unknowns import UnknownsEntry
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, check_box, plain_label

MODES = {
    "rows": "Predict rows: y from x",
    "backwards": "Read backwards: x from y",
    "grid": "Curve and slope",
    "standards": "Recovery, LOD and LOQ",
}
LEVELS = {None: "None"} | {level: f"{level:.0%}" for level in (0.5, 0.68, 0.8, 0.9, 0.95, 0.99)}
_ROWS_FOR_EXAMPLE = 200


class PredictView(Pane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.answer: Answer | None = None
        self._saver = CsvSaver(self, self.message)
        self.mode = Choice("Question", "With one input, the curve can also be tabulated and read backwards", MODES)
        self.level = Choice("Interval", "The share of new measurements that the interval holds", LEVELS)
        self.level.set_value(0.95)
        self.save = button("Save CSV…", "Save the table, with every digit", self._browse)
        self.rows, self.grid, self.measured = RowEntry(), GridEntry(), UnknownsEntry()
        self.plot, self.slope = Plot("Predictions"), Plot("Slope")
        self.effects = EffectsPlot()
        self.explain = check_box("Effects", "Add a baseline and each input's effect, which add up to the prediction")
        self._explained: Fit | None = None
        self.table = AnswerTable()
        self.caveat, self.verdict = Message(), plain_label(wrap=True, bold=True)
        self.verdict.hide()
        self._arrange()

        link_selection(self.plot, document)
        self.plot.canvas.y_axis.share_width(self.slope.canvas.y_axis)
        self.slope.follow_x(self.plot)
        for changed in (
            self.mode.edited,
            self.level.edited,
            self.explain.toggled,
            self.rows.changed,
            self.grid.changed,
            self.measured.changed,
        ):
            changed.connect(self.refresh)
        for refused in (self.rows.typed.refused, self.measured.typed.refused, self.grid.points.refused):
            refused.connect(self.message.say)
        self.table.selectionModel().currentRowChanged.connect(lambda *_: self._explain_row())
        document.opened.connect(self._close_files)
        document.batch_changed.connect(lambda: self.refresh() if document.batch and document.batch.complete else None)
        self._show_entry()

    def _arrange(self) -> None:
        controls, plots, self._below = QHBoxLayout(), QVBoxLayout(), QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self.mode.setMinimumContentsLength(max(map(len, MODES.values())) - 6)
        for widget in (plain_label("Question"), self.mode, plain_label("Interval"), self.level, self.explain):
            controls.addWidget(widget)
        controls.addStretch(1)
        controls.addWidget(self.save)
        plots.setSpacing(0)
        plots.addWidget(self.verdict)
        plots.addLayout(beside := QHBoxLayout(), 3)
        beside.addWidget(self.plot, 2)
        beside.addWidget(self.effects, 3)
        plots.addWidget(self.slope, 2)
        for entry in (self.rows, self.grid, self.measured):
            self._below.addWidget(entry)
        self._below.addWidget(self.table, 3)
        self.body.addLayout(controls)
        self.body.addLayout(plots, 4)
        self.body.addLayout(self._below, 3)
        self.body.addWidget(self.caveat)
        self.footer.addWidget(Activity(self._saver.lane))
        self.setContentsMargins(6, 6, 6, 4)

    def _entry(self) -> RowEntry | GridEntry | None:
        entries: dict[str, RowEntry | GridEntry] = {"rows": self.rows, "grid": self.grid, "backwards": self.measured}
        return entries.get(self.mode.value())

    def _show_entry(self) -> None:
        """A narrow sheet goes beside the results, and anything else above them."""
        shown = self._entry()
        sheet = shown.typed.headings if isinstance(shown, RowEntry) and shown.is_typed else None
        beside = sheet is not None and len(sheet) <= 2
        self._below.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        for entry in (self.rows, self.grid, self.measured):
            entry.setVisible(entry is shown)
        if shown:
            self._below.setStretchFactor(shown, 0 if sheet is None else len(sheet) if beside else 4)
        self.level.setEnabled(shown is not None)
        self.slope.setVisible(shown is self.grid)
        self.body.setStretch(1, 7 if shown is self.grid else 4)

    def work(self, result: Result) -> Work | None:
        samples = result.fit.samples
        offered = {"standards": looks_like_calibration(result.fit), "rows": True}
        self.mode.set_options({mode: text for mode, text in MODES.items() if offered.get(mode, is_curve(samples))})
        self.mode.setEnabled(is_curve(samples))
        few = samples.take(thin(len(samples), _ROWS_FOR_EXAMPLE))
        self.rows.ask_for_inputs(few, self.document.dataset.table, typical_row(few, channels_of(result.fit)))
        if is_curve(samples):
            low, high = samples.x.min(), samples.x.max()
            self.grid.set_range(samples.inputs[0], low, high, points_for_cycles(result.fit.model, 0, high - low))
            self.measured.typed.set_headings((samples.target,), np.median(few.y, keepdims=True))
            self.measured.follow(self.document.dataset)
        self._show_entry()
        self._explained = result.fit if len(samples.inputs) > 1 else None
        self.explain.setVisible(self._explained is not None)
        level, entry = self._possible_level(result), self._entry()
        if entry is None:
            return partial(standards_of, result)
        if isinstance(entry, RowEntry) and (batch := self.document.batch) and not entry.is_typed:
            return work_for_all(self.document.dataset, batch, entry, self.level.value())
        if isinstance(entry, RowEntry):
            backwards = partial(inputs_for, average=self.measured.average.value())
            forwards = partial(predict_rows, explain=self.explain.isChecked() and len(samples.inputs) > 1)
            ask = forwards if entry is self.rows else backwards
            source = entry.source(few.x if entry is self.rows else few.y[:, None])
            return lambda job: ask(result, source(job.part(0, 0.3)), level, job.part(0.3, 1))
        try:
            return partial(curve_on_grid, result, *entry.grid(), level)
        except Refusal as refusal:
            self.refuse(refusal)
            return None

    def _possible_level(self, result: Result) -> float | None:
        """The level that was asked for, or None with a word on why there can be no such interval."""
        level = self.level.value()
        self.caveat.clear()
        if level is None:
            return None
        if result.validation is None:
            if not self.document.settled:
                self.caveat.say("The intervals follow when the validation is done.", calm=True)
            else:
                self.caveat.say(
                    "This fit has not been validated, so it has no intervals.", ("Validate", self.document.resume)
                )
            return None
        try:
            checked_validation(result, level)
        except Refusal as refusal:
            self.caveat.say(refusal)
            return None
        self.caveat.say(" ".join(result.validation.notes), calm=True)
        return level

    def follow(self) -> None:
        super().follow()
        # A validation that is stopped or refused ends with no new result.
        if self.isVisible() and (result := self.subject()) and result.validation is None:
            self._possible_level(result)

    def present(self, answer: Answer | None) -> None:
        self.answer = answer
        self._show_parts()
        figures = answer.figures if answer else ()
        for place, plot in enumerate((self.plot, self.slope)):
            plot.show_figure(figures[place] if place < len(figures) else None)
        self.plot.setVisible(bool(figures) or answer is None)
        self.body.setStretch(1, (7 if self._entry() is self.grid else 4) * (not self.plot.isHidden()))
        self.table.show_answer(answer)
        self._explain_row()
        self.save.setEnabled(answer is not None and len(answer.table) > 0)
        self.verdict.setText(answer.verdict if answer else "")
        self.verdict.setVisible(bool(self.verdict.text()))
        if answer and self._entry() is self.measured:
            self.measured.show_answer(answer)
        if answer:
            typed = isinstance(entry := self._entry(), RowEntry) and entry.is_typed
            self.caption.setText(" ".join((answer.summary, *(() if typed else answer.notes))))
            self.message.say(" ".join(answer.notes) if typed else "")
        else:
            self.caveat.clear()

    def _explain_row(self) -> None:
        """The row that the cursor is in, or else the first."""
        found = self.answer.predictions if self.answer else None
        place, row = max(self.table.currentIndex().row(), 0), None
        if found and place < len(found.values) and np.isfinite(found.values[place]):
            row = np.array([column.values[place] for column in found.inputs])
        self.effects.setVisible(self._explained is not None and (found is not None or self.answer is None))
        self.effects.explain(self._explained, row)

    def _show_parts(self) -> None:
        for entry in (self.rows, self.measured):
            entry.show_parts()

    def refuse(self, refusal: Refusal) -> None:
        self._show_parts()
        if isinstance(refusal, Ambiguous) and isinstance(entry := self._entry(), RowEntry):
            entry.ask_how_to_read(refusal)
            self.message.say(f"{refusal.cause}; choose above how to read it.")
        elif self.mode.isEnabled() and self._entry() is self.rows and self.rows.path:
            self.message.say(refusal, ("Read it backwards", self._read_file_backwards))
        else:
            self.message.say(refusal)

    def read_own_unknowns(self) -> None:
        self.mode.set_options(MODES)  # the last fit that was shown here may have been no curve
        self.mode.set_value("backwards")
        self.measured.use_own()

    def _read_file_backwards(self) -> None:
        path = self.rows.path
        self.mode.set_value("backwards")
        self.rows.use_file(None)
        self.measured.use_file(path)

    def _close_files(self) -> None:
        for entry in (self.rows, self.measured):
            entry.forget_file()

    def _browse(self) -> None:
        if self.answer:
            name = "predictions.csv" if self._entry() else "recovery.csv"
            self._saver.ask("Save the results", name, followed_by(self.answer.table.columns, self.answer.others))
