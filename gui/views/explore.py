"""The Explore tab: one row's prediction with a trace along every input, its explanation, and the optimiser."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSizePolicy

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.edits import parse_cell
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.traces import FEW_INPUTS, Move, Profile, Profiler
from svr_lab.engine.optimising.goal import Goal
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.views.explore_cards import Card, CardGrid
from svr_lab.gui.views.explore_effects import EffectsPlot
from svr_lab.gui.views.explore_goal import GoalPane
from svr_lab.gui.views.pane import Pane, Work
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import button, check_box, narrowed, plain_label

HINT = "Drag across a plot or type a value. Grey is outside the data."
# In lines of text.
PANE_HEIGHT = 14


class ExploreView(Pane):
    """`shown` carries each profile as it goes on show. A drag is one undo step, which is made when it ends."""

    shown = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.profiler: Profiler | None = None
        self.profile: Profile | None = None
        self._row: Floats = np.zeros(0)
        self._move: Move | None = None
        self._explored = document.project.explored
        self._tracing = Lane(self)
        self.headline, self.grid = plain_label(bold=True), CardGrid()
        self.start = NumberField("Start from row", "The number of a row of the table", whole=True, empty="typical")
        self.selected = button("Selected row", "Start from the row that is selected", self._start_from_selection)
        self.following = check_box(
            "Others follow",
            "Correlated inputs move along as far as they must to stay plausible. Untick to hold them",
            checked=True,
        )
        self.search = QLineEdit(placeholderText="Find an input", clearButtonEnabled=True)
        self.search.setAccessibleName("Find an input")
        self.search.setToolTip("Show only the inputs whose names hold this")
        self.explain = self._toggle("Explain", "Show what each input adds to this prediction")
        self.optimise = self._toggle("Optimise", "Find the inputs that maximise, minimise or hit a value")
        self.effects, self.goal = EffectsPlot(), GoalPane(document)
        self._arrange()

        self.grid.made.connect(self._connect)
        self.grid.turned.connect(self._turned)
        self.start.edited.connect(lambda number: self.start_from(int(number)))
        self.start.cleared.connect(lambda: self.start_from(None))
        self.start.refused.connect(self.message.say)
        self.following.toggled.connect(self._trace)
        self.search.textChanged.connect(self._offer_cards)
        self.goal.found.connect(partial(self._go_to, keep=False))
        self.goal.picked.connect(self._go_to)
        document.opened.connect(self._start_afresh)
        document.edited.connect(self._follow_edit)
        document.selection_changed.connect(self._offer_selection)
        self._offer_selection()

    def _toggle(self, text: str, tip: str) -> QPushButton:
        made = narrowed(button(text, tip, lambda: self._open(made)))
        made.setCheckable(True)
        return made

    def _arrange(self) -> None:
        line, font = self.fontMetrics().height(), self.headline.font()
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.headline.setFont(font)
        self.headline.setAccessibleName("Prediction")
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing())  # or the plots would move under the pointer
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.start.setFixedWidth(4 * line)
        self.search.setFixedWidth(7 * line)
        top = QHBoxLayout()
        top.addWidget(self.headline, 1)
        for widget in (self.search, self.explain, self.optimise):
            top.addWidget(widget)
        for place, control in enumerate((plain_label("Start from row"), self.start, self.selected, self.following)):
            self.footer.insertWidget(place, control)
        self.footer.insertSpacing(4, line)
        self.body.addLayout(top)
        self.body.addWidget(self.grid, 1)
        for pane in (self.effects, self.goal):
            pane.setFixedHeight(PANE_HEIGHT * line)
            self.body.addWidget(pane)
            pane.hide()
        self.setContentsMargins(6, 6, 6, 4)

    def _connect(self, card: Card) -> None:
        card.plot.dragged.connect(lambda value: self._drag(card.index, value))
        card.plot.released.connect(self._finish_move)
        card.typed.connect(lambda text: self._type(card.index, text))
        card.limited.connect(self.goal.set_limit)

    def work(self, result: Result) -> Work:
        return lambda job: Profiler(result)

    def present(self, profiler: Profiler | None) -> None:
        self._tracing.cancel()
        self.profiler, self.profile, self._move = profiler, None, None
        self.headline.clear()
        self.effects.explain(None, None)
        if profiler:
            self._row = profiler.row_from(self._explored)
            self._show_start()
            self.following.setVisible(len(profiler.inputs) > 1)
        self.search.setVisible(bool(profiler and len(profiler.inputs) > FEW_INPUTS))
        self._offer_cards()

    def _start_afresh(self) -> None:
        self.search.clear()
        for toggle, pane in ((self.explain, self.effects), (self.optimise, self.goal)):
            toggle.setChecked(False)
            pane.hide()

    def start_from(self, number: int | None) -> None:
        """A row of the table by its number, fitted or not, or with None the typical row."""
        if not (profiler := self.profiler):
            return
        if number is None:
            self._go_to(profiler.centre)
            return
        table = self.document.dataset.table
        if not len(places := np.flatnonzero(table.row_numbers == number)):
            self.message.say(f"The table has no row {number:,}.")
            return
        row = np.array([table.column(heading.name).values[places[0]] for heading in profiler.inputs])
        row[
            np.isinf(row) | [0 < len(each.levels) <= value for each, value in zip(profiler.inputs, row, strict=True)]
        ] = np.nan
        if not profiler.result.fit.model.plan.preparation.covers(row[None])[0]:
            self.message.say(f"Row {number:,} has too many empty inputs to be predicted.")
            return
        self._go_to(row)
        self.start.set_value(number)

    def _start_from_selection(self) -> None:
        if len(self.document.selection):
            self.start_from(int(self.document.selection[0]))

    def _offer_selection(self) -> None:
        self.selected.setVisible(len(self.document.selection) == 1)

    def _open(self, pressed: QPushButton) -> None:
        for toggle, pane in ((self.explain, self.effects), (self.optimise, self.goal)):
            toggle.setChecked(toggle is pressed and toggle.isChecked())
            pane.hide()
        if self.optimise.isChecked() and self.document.project.goal is None:
            self.document.set_goal(Goal())
        (self.goal if pressed is self.optimise else self.effects).setVisible(pressed.isChecked())
        self._offer_cards()
        self._trace()

    def _offer_cards(self) -> None:
        profiler, sought = self.profiler, "" if self.search.isHidden() else self.search.text()
        inputs = profiler.inputs_named(sought) if profiler else []
        limits = {limit.column: limit for limit in self.goal.goal.limits} if self.optimise.isChecked() else None
        self.grid.offer(profiler, inputs, limits)

    def _turned(self) -> None:
        self._show_cards()
        self._trace()

    def _follow_edit(self) -> None:
        if self.document.project.explored != self._explored:
            self._explored = self.document.project.explored
            if self.profiler:
                self._go_to(self.profiler.row_from(self._explored), keep=False)
        if self.profiler:
            self._offer_cards()

    def _go_to(self, row: Floats, keep: bool = True) -> None:
        """A row that is kept is saved with the project, and is an undo step."""
        self._row, self._move = row, None
        self.message.clear()
        if keep and self.profiler:
            self._explored = () if row is self.profiler.centre else self.profiler.texts(row)
            self.document.explore(self._explored)
        self._show_start()
        self._trace()

    def _show_start(self) -> None:
        self.start.set_value(None)
        self.start.setPlaceholderText("typical" if self.profiler and self._row is self.profiler.centre else "–")

    def _drag(self, index: int, value: float) -> None:
        if self.profiler:
            self._move = self.profiler.dragged_to(index, value)
            self._trace()

    def _type(self, index: int, text: str) -> None:
        if not (profiler := self.profiler):
            return
        try:
            if np.isnan(value := parse_cell(profiler.inputs[index], text, profiler.domain.rows[:, index])):
                raise Refusal(f"“{profiler.inputs[index].name}” needs a value.")
        except Refusal as refusal:
            self.message.say(refusal)
            self._show_cards()
            return
        self._move = Move(index, value)
        self._finish_move()

    def _finish_move(self) -> None:
        if self.profiler and self._move:
            self._go_to(self.profiler.after(self._row, self._move, self.following.isChecked()))

    def _trace(self) -> None:
        if profiler := self.profiler:
            shown = [card.index for card in self.grid.cards]
            work = partial(profiler.profile, self._row, shown, self.following.isChecked(), self._move)
            self._tracing.submit(lambda _: work(), self._show_profile, self.message.say, interrupt=False)

    def _show_profile(self, profile: Profile) -> None:
        assert self.profiler
        self.profile = profile
        self.headline.setText(self.profiler.headline(profile))
        self.caption.setText(profile.caveat or (HINT if self.grid.cards else "No input has such a name."))
        self._show_cards()
        if self.explain.isChecked() and self._move is None:  # it would halve the pace of a drag
            self.effects.explain(self.profiler.result.fit, profile.row if np.isfinite(profile.value) else None)
        self.shown.emit(profile)

    def _show_cards(self) -> None:
        if self.profiler:
            for card in self.grid.cards:
                card.show_profile(self.profiler, self.profile)
