"""The Fit tab: the points, the curve, the tube and the residuals, and editing them with the mouse."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight import summary
from svr_lab.engine.insight.fit_figures import PLOT_NAMES, TUBE_HANDLE, FitFigures, Shown, data_figure, fit_figures
from svr_lab.engine.insight.future import Future, future_of
from svr_lab.engine.insight.importance import leading_inputs
from svr_lab.engine.insight.spectra import input_names
from svr_lab.engine.insight.term_figures import drawn_parts
from svr_lab.engine.insight.unknowns import own_unknown_count
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.fit_outcome import OutcomePanel
from svr_lab.gui.views.fit_terms import TermsPane
from svr_lab.gui.views.linking import link_selection
from svr_lab.gui.views.point_editor import PointEditor
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, narrowed, plain_label

PARTS = {
    "tube": "ε-tube",
    "support": "Support vectors",
    "slacks": "Slacks",
    "truth": "True function",
    "interval": "95% prediction interval",
}
EDITING_HINT = "Click to add a point, drag one to move it, and double-click one to remove it."


class FitView(QWidget):
    """`drawn` carries each result once its curve has been painted."""

    drawn = Signal(object)
    unknowns_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._lane = Lane(self)
        self._figures: FitFigures | None = None
        self._unpainted: Result | None = None
        self._asked: Result | None = None
        self._along_is_set = False
        self._future: Future | None = None
        self.curve, self.residuals, self.agreement, self.held_out = map(Plot, PLOT_NAMES.values())
        self.held_out.canvas.placeholder = "Predictions for left-out rows appear here once the fit is validated."
        self._plots = (self.curve, self.residuals, self.agreement, self.held_out)
        self.terms = TermsPane(document)
        self.message, self.outcome = Message(), OutcomePanel(document)
        self._is_generated: bool | None = None
        self.footer = plain_label(wrap=True)
        self.footer.setAccessibleName("Accuracy on unseen rows")
        self.footer.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._arrange(self._toolbar())

        for plot in self._plots:
            link_selection(plot, document)
        self.curve.canvas.y_axis.share_width(self.residuals.canvas.y_axis)
        self._editor = PointEditor(self.curve, document, self.edit_points.isChecked)
        self.curve.dragged.connect(self._drag_tube)
        self.curve.drawn.connect(self._painted)
        self.curve.view_moved.connect(self._refresh)
        self.residuals.follow_x(self.curve)
        document.replaced.connect(self._start_afresh)
        document.dataset_changed.connect(self._follow_data)
        document.selection_changed.connect(self._follow_selection)
        document.result_changed.connect(self._follow_result)
        self._offer(None, has_terms=False)
        self._follow_data()

    def _toolbar(self) -> QHBoxLayout:
        document = self._document
        self.edit_points = button("Edit points", EDITING_HINT, self._refresh)
        self.edit_points.setCheckable(True)
        self.edit_points.toggled.connect(lambda on: self.edit_points.setText("Done editing" if on else "Edit points"))
        self.along = Choice("Slice along", "The input on the x axis; the others are held at typical values")
        self.along.edited.connect(self._choose_along)
        self._along_label = plain_label("Slice along")
        self.ahead = Choice("Forecast", "Extend the plot into the future, with the forecast's 95% interval")
        self.ahead.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.ahead.edited.connect(self._choose_ahead)
        self.show_terms = button("Terms", "Draw each term of the sum by itself", self._turn)
        self.show_terms.setCheckable(True)
        menu = QMenu(self)
        self.parts = {name: menu.addAction(label) for name, label in PARTS.items()}
        for action in self.parts.values():
            action.setCheckable(True)
            action.toggled.connect(self._refresh)
        self.log_x = menu.addAction("Logarithmic x axis")
        self.log_x.setCheckable(True)
        self.log_x.triggered.connect(lambda on: self.curve.set_log("x", on and self.curve.can_be_log("x")))
        menu.aboutToShow.connect(self._show_scale)
        menu.addSeparator()
        menu.addAction("Only the points and the curve", self._show_plainly)
        self._show_menu = show = QPushButton("Show")
        show.setToolTip("Choose what the plot shows")
        show.setAccessibleName("Show")
        show.setMenu(menu)
        self.leave_out = button(
            "Leave out",
            "Fit without the selected rows (Del). Click a point or drag a box to select.",
            lambda: document.leave_out(document.selection),
        )
        self.bring_back = button("Bring back", "Use the rows that were left out again", document.bring_back_selected)
        row = QHBoxLayout()
        for widget in (self.edit_points, self._along_label):
            row.addWidget(widget)
        row.addWidget(self.along, 2)
        row.addWidget(narrowed(show))
        row.addWidget(self.ahead)
        row.addWidget(narrowed(self.show_terms))
        row.addStretch(1)
        row.addWidget(self.leave_out)
        row.addWidget(self.bring_back)
        pin = button("Pin", "Keep this fit, to compare it with others in the Compare tab", document.pin)
        row.addWidget(narrowed(pin))
        return row

    def _show_scale(self) -> None:
        figure = self.curve.figure_as_shown()
        self.log_x.setChecked(bool(figure and figure.x.log))
        self.log_x.setEnabled(self.curve.can_be_log("x"))

    def _show_plainly(self) -> None:
        for action in self.parts.values():
            action.setChecked(False)

    def _arrange(self, toolbar: QHBoxLayout) -> None:
        stacked = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        stacked.addWidget(self.curve)
        stacked.addWidget(self.residuals)
        stacked.setSizes([3000, 1100])
        self._agreements = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._agreements.addWidget(self.agreement)
        self._agreements.addWidget(self.held_out)
        self._agreements.setSizes([1000, 1000])
        beside = QSplitter(childrenCollapsible=False)
        beside.addWidget(self._agreements)
        beside.addWidget(stacked)
        beside.setSizes([1000, 1000])
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 6, 4)
        column.addWidget(self.outcome)
        column.addLayout(toolbar)
        self._faces = QStackedWidget()
        self._faces.addWidget(beside)
        self._faces.addWidget(self.terms)
        column.addWidget(self._faces, 1)
        column.addWidget(self.message)
        column.addWidget(self.footer)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _start_afresh(self) -> None:
        self._along_is_set = False
        self._offer(None, has_terms=False)
        self._clear()

    def _offer(self, future: Future | None, has_terms: bool) -> None:
        self._future, horizons = future, future.horizons if future else {}
        self.ahead.set_options({0.0: "No forecast"} | {span: f"Forecast {words}" for span, words in horizons.items()})
        self.ahead.setVisible(future is not None)
        # The footer is empty during a drag, and the plot must not move under the pointer.
        self.footer.setMinimumHeight((3 if future else 2) * self.fontMetrics().lineSpacing())
        self.show_terms.setVisible(has_terms)
        if self.show_terms.isChecked() and not has_terms:
            self.show_terms.click()

    def _turn(self) -> None:
        self._faces.setCurrentIndex(self.show_terms.isChecked())
        for control in (self.edit_points, self._along_label, self.along, self._show_menu):
            control.setEnabled(not self.show_terms.isChecked())

    def _choose_ahead(self) -> None:
        if self._future and self.ahead.value() and (result := self._document.result):
            self.along.set_value(result.fit.samples.inputs[self._future.input].name)
            self._along_is_set = True
        self.show_terms.setChecked(False)
        self._turn()
        self.curve.reset_view()

    def _follow_result(self) -> None:
        if self._document.result is None or self._document.result is not self._asked or self._lacks_validation():
            self._refresh()

    def _choose_along(self) -> None:
        self._along_is_set = True
        self._refresh()

    def _follow_data(self) -> None:
        dataset = self._document.dataset
        roles = dataset.roles
        several = len(roles.inputs) > 1
        self.along.set_options({name: name for name in roles.inputs})
        for widget in (self.along, self._along_label, self._agreements):
            widget.setVisible(several)
        editable = not several and dataset.table.column(roles.inputs[0]).heading.kind != "category"
        editable &= not any(dataset.table.column(name).heading.derivation for name in (roles.inputs[0], roles.target))
        self.edit_points.setVisible(editable)
        self.edit_points.setChecked(editable and self.edit_points.isChecked())
        if (is_generated := dataset.recipe is not None) != self._is_generated:
            self._suit(is_generated)
        self._follow_selection()
        if self._document.result is None or self._figures is None:
            self._refresh()

    def _suit(self, is_generated: bool) -> None:
        """Generated data is for learning how SVR works, and measured data for its results."""
        self._is_generated, usual = is_generated, Shown.usual(self._document.dataset)
        for name, action in self.parts.items():
            with QSignalBlocker(action):
                action.setChecked(getattr(usual, name))
        self.parts["truth"].setVisible(is_generated)
        self.outcome.setVisible(not is_generated)
        self.footer.setVisible(is_generated)
        self.agreement.setVisible(is_generated)

    def _follow_selection(self) -> None:
        selected = len(self._document.selection) - len(self._document.selected_left_out())
        self.leave_out.setEnabled(selected > 0)
        self.leave_out.setText(f"Leave out {count(selected, 'row')}" if selected else "Leave out")
        self.bring_back.setVisible(bool(self._document.dataset.left_out))

    def _refresh(self) -> None:
        result, dataset = self._document.result, self._document.dataset
        if result is None or not self.isVisible():
            self._clear()
        if not self.isVisible():
            return
        inputs = [heading.name for heading in result.fit.samples.inputs] if result else list(dataset.roles.inputs)
        along = inputs.index(self.along.value()) if self.along.value() in inputs else 0
        if result is None:
            self.curve.show_figure(data_figure(dataset, along))
            return
        shown = Shown(
            along,
            self._zoomed_span(inputs[along]),
            self.curve.log_axes.get("x"),
            movable_points=self.edit_points.isChecked(),
            ahead=self.ahead.value() if self._future and self._future.input == along else 0.0,
            **{name: action.isChecked() for name, action in self.parts.items()},
        )
        self.outcome.look_ahead(shown.ahead)
        self._asked = result
        work = partial(_figures, result, dataset, shown, self._along_is_set, result is self._document.project.result)
        self._lane.submit(work, partial(self._show, result), interrupt=False)

    def _clear(self) -> None:
        self._lane.cancel()
        self._figures = self._unpainted = self._asked = None
        for plot in self._plots:
            plot.show_figure(None)
        self.message.clear()
        self.footer.clear()

    def _zoomed_span(self, name: str) -> tuple[float, float] | None:
        figure = self.curve.figure_as_shown()
        same_axis = figure and figure.x.label == self._document.dataset.table.column(name).heading.label
        return figure.x.limits if figure and same_axis and self.curve.zoomed else None

    def _show(self, result: Result, made: "_Made") -> None:
        figures, accuracy, remarks, unknowns, offers = made
        if offers:
            self._offer(*offers)
        self._figures, self._unpainted = figures, result
        options = {result.fit.samples.inputs[index].name: name for index, name in input_names(result.fit).items()}
        merged = self.along.value() not in options  # into a spectrum
        self.along.set_options(options)
        self._along_label.setText("Slice along" if figures.slice else "Plot along")
        self.residuals.set_leader(self.curve if figures.slice else None)
        if not self._along_is_set or merged:  # the search's rough first fits may yet change their mind
            self.along.set_value(result.fit.samples.inputs[figures.along].name)
            self._along_is_set |= self._document.project.result is not None
        self.curve.show_figure(figures.curve)
        self.residuals.show_figure(figures.residuals)
        self.agreement.show_figure(figures.agreement)
        self.held_out.show_figure(figures.held_out)
        self.agreement.setVisible(self._is_generated or self.parts["support"].isChecked() or self._lacks_validation())
        fit = result.fit
        if not fit.support.any() and result.settings.epsilon is not None and fit.notes:
            smaller = partial(self._document.change_settings, epsilon=None)
            self.message.say(" ".join(fit.notes), ("Choose a smaller ε", smaller))
        elif unknowns:
            target, given = fit.samples.target.name, fit.samples.inputs[0].name
            offer = f"The table has {count(unknowns, 'row')} with “{target}” but no “{given}”."
            action = ("Read the unknowns", self.unknowns_wanted.emit)
            self.message.say(f"{remarks} {offer}".strip(), action, calm=not remarks)
        else:
            self.message.say(remarks)
        self.footer.setVisible(self._is_generated or self.edit_points.isChecked())
        self.footer.setText(EDITING_HINT if self.edit_points.isChecked() else accuracy)

    def _lacks_validation(self) -> bool:
        result = self._document.result
        return self._document.settled and not (result and result.validation)

    def _painted(self, figure: Figure | None) -> None:
        if self._unpainted and self._figures and figure is self._figures.curve:
            result, self._unpainted = self._unpainted, None
            self.drawn.emit(result)

    def _drag_tube(self, pointer: Pointer) -> None:
        if pointer.handle == TUBE_HANDLE and self._figures and self._figures.slice:
            epsilon = self._figures.slice.epsilon_through(pointer.x, pointer.y)
            self._document.change_settings(epsilon=float(f"{epsilon:.3g}"))


class _Made(NamedTuple):
    """`offers` are a chosen fit's future, and whether it has terms to draw. A drag's passing fits leave them alone."""

    figures: FitFigures
    accuracy: str
    remarks: str
    unknowns: int
    offers: tuple[Future | None, bool] | None


def _figures(result: Result, dataset: Dataset, shown: Shown, along_is_set: bool, is_chosen: bool, _: Job) -> _Made:
    fit = result.fit
    offers = (future_of(fit), bool(drawn_parts(fit))) if is_chosen else None
    if not along_is_set:
        shown = replace(shown, along=offers[0].input if offers and offers[0] else leading_inputs(fit)[0])
    figures = fit_figures(result, dataset, shown)
    remarks = " ".join((*figures.notes, *(summary.warnings(result) if dataset.recipe else ())))
    return _Made(figures, summary.accuracy(result), remarks, own_unknown_count(fit, dataset), offers)
