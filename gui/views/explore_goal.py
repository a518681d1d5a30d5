"""The optimiser, under the Explore tab's traces."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QHBoxLayout, QLineEdit

from svr_lab.engine.errors import Refusal
from svr_lab.engine.optimising.choosing import optimise_open_fit
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.optimising.optimum import Optimum
from svr_lab.engine.optimising.outcome_table import outcome_lines
from svr_lab.engine.validation.result import Result
from svr_lab.gui.dialogs.csv_saver import CsvSaver
from svr_lab.gui.document import Document
from svr_lab.gui.views.pane import PatientPane, Work
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import button, check_box, plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable

DIRECTIONS = {"maximise": "Maximise", "minimise": "Minimise", "aim": "Aim at"}


class GoalPane(PatientPane):
    """`found` carries the best row after a change of the goal, and `picked` a row that the user clicked."""

    found = Signal(object)
    picked = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.optimum: Optimum | None = None
        self._shown_goal: Goal | None = None
        self._saver = CsvSaver(self, self.message)
        self.direction = Choice("Goal", "What to look for", DIRECTIONS)
        self.aim = NumberField("Value to aim at", "The prediction to hit")
        self.condition = QLineEdit(placeholderText="Only where… such as a / b < 0.6")
        self.condition.setAccessibleName("Condition")
        self.condition.setToolTip("A condition over the inputs or the predicted targets. Join several with “and”")
        self.extrapolate = check_box("Beyond the data", "Allow combinations of inputs that are unlike any fitted row")
        self.suggestions = NumberField("Suggestions", "How many next experiments to suggest", whole=True)
        self.save = button("Save CSV…", "Save the best row and the suggestions", self._browse)
        self.table = TextTable("The best row and the experiments to try", "Click a row to explore it")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        for field, lines in ((self.aim, 5), (self.suggestions, 2.2)):
            field.setFixedWidth(int(lines * self.fontMetrics().height()))
            field.refused.connect(self.message.say)
        row = QHBoxLayout()
        for widget in (self.direction, self.aim, self.condition, self.extrapolate, plain_label("Suggest")):
            row.addWidget(widget, widget is self.condition)
        row.addWidget(self.suggestions)
        row.addWidget(self.save)
        self.body.addLayout(row)
        self.body.addWidget(self.table, 1)

        self.direction.edited.connect(self._choose_direction)
        self.aim.edited.connect(lambda value: self._change(aim=value))
        self.condition.editingFinished.connect(self._take_condition)
        self.extrapolate.clicked.connect(lambda on: self._change(extrapolate=on))
        self.suggestions.edited.connect(lambda value: self._change(suggestions=int(value)))
        self.table.selectionModel().currentRowChanged.connect(lambda index, _: self._pick(index.row()))
        self.table.clicked.connect(lambda index: self._pick(index.row()))
        document.edited.connect(self._follow_goal)
        self._follow_goal()

    @property
    def goal(self) -> Goal:
        return self.document.project.goal or Goal()

    def set_limit(self, limit: Limit) -> None:
        others = tuple(each for each in self.goal.limits if each.column != limit.column)
        self._change(limits=(*others, limit) if limit.low or limit.high else others)

    def _change(self, **changes: Any) -> None:
        try:
            self.document.set_goal(replace(self.goal, **changes))
        except Refusal as refusal:
            self.suggestions.set_value(self.goal.suggestions)
            self.message.say(refusal)

    def _choose_direction(self, direction: str) -> None:
        """A first aim is a typical reading, since 0 may be far from all."""
        result, aim = self.document.result, self.goal.aim
        typical = float(f"{result.fit.fitted.mean():.3g}") if result and direction == "aim" else 0.0
        self._change(direction=direction, aim=aim or typical)

    def _take_condition(self) -> None:
        if self.condition.isModified():
            self.condition.setModified(False)
            self._change(conditions=tuple(filter(None, [self.condition.text().strip()])))

    def _follow_goal(self) -> None:
        if (goal := self.goal) == self._shown_goal:
            return
        self._shown_goal = goal
        self.direction.set_value(goal.direction)
        self.aim.set_value(goal.aim)
        self.aim.setVisible(goal.direction == "aim")
        self.condition.setText(" and ".join(f"({each})" if goal.conditions[1:] else each for each in goal.conditions))
        self.extrapolate.setChecked(goal.extrapolate)
        self.suggestions.set_value(goal.suggestions)
        self.refresh()

    def work(self, result: Result) -> Work:
        project = self.document.project
        others = project.batch.results if project.batch else ()
        return partial(optimise_open_fit, result, self.goal, others, project.dataset.subset)

    def present(self, optimum: Optimum | None) -> None:
        self.optimum = optimum
        self.save.setEnabled(optimum is not None)
        lines = outcome_lines(optimum) if optimum else []
        rows = len(optimum.rows) if optimum else 0
        self.table.show_cells(Cells([line[0] for line in lines], rows, lambda row, column: lines[column][row + 1], [0]))
        if optimum:
            tries = "Each “Try” is a next experiment, weighing promise against doubt." * (rows > 1)
            self.caption.setText(" ".join(optimum.remarks()) or tries)
            self.found.emit(optimum.rows[0])

    def refuse(self, refusal: Refusal) -> None:
        allow = ("Go beyond the data", partial(self._change, extrapolate=True))
        self.message.say(refusal, allow if refusal.flag else None)

    def _pick(self, row: int) -> None:
        if self.optimum and 0 <= row < len(self.optimum.rows):
            self.picked.emit(self.optimum.rows[row])

    def _browse(self) -> None:
        if self.optimum:
            self._saver.ask("Save the experiments", "experiments.csv", self.optimum.table().columns)
