"""The summary that leads the Fit tab on measured data."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.insight.forecast_errors import forecasts_in
from svr_lab.engine.insight.outcome import Check, Outcome, headline, outcome_of
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.views.rivals import RivalsButton
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label

MOST_CHECKS = 4
HEADLINE_TIP = "RMSE is the typical error on rows that the fit had not seen. The 95% interval is about twice as wide."


class OutcomePanel(QWidget):
    """Its words are greyed while a newer fit is worked out, so that the plot below doesn't move during a drag."""

    page_wanted = Signal(str)
    columns_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._lane = document, Lane(self)
        self._asked: Result | None = None
        self._shown: Result | None = None
        self._ahead = 0.0
        self._checks: tuple[Check, ...] = ()
        self.headline = plain_label(wrap=True, bold=True)
        self.headline.setAccessibleName("Accuracy on unseen rows")
        self.headline.setToolTip(HEADLINE_TIP)
        self.against, self.tested = plain_label(wrap=True), plain_label(wrap=True)
        self.rivals = RivalsButton(document)
        self.scores = button("Scores", "See each method's error", partial(self.page_wanted.emit, "Compare"))
        self.checks = [Message() for _ in range(MOST_CHECKS)]
        words = QVBoxLayout()
        words.setSpacing(2)
        for label in (self.headline, self.against, self.tested):
            words.addWidget(label)
        top = QHBoxLayout()
        top.setContentsMargins(2, 0, 0, 0)
        top.addLayout(words, 1)
        for control in (self.rivals, self.scores):
            top.addWidget(control, 0, Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.setSpacing(4)
        column.addLayout(top)
        for message in self.checks:
            column.addWidget(message)
        document.replaced.connect(self._clear)
        for changed in (document.result_changed, document.edited, document.stopped):
            changed.connect(self._follow)
        document.selection_changed.connect(self._show_checks)
        self._clear()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def look_ahead(self, ahead: float) -> None:
        """The headline gives the error at the horizon that the plot reaches."""
        self._ahead = ahead
        if self._shown and forecasts_in(self._shown):
            self.headline.setText(headline(self._shown, ahead))

    def _clear(self) -> None:
        self._lane.cancel()
        self._asked = None
        self._show(None, Outcome("Fitting…", " "))

    def _follow(self) -> None:
        document, result = self._document, self._document.result
        is_final = result and document.is_current and (result.validation or not document.working)
        if result is self._asked and is_final:
            return
        self.setEnabled(False)
        self._lane.cancel()
        self._asked = None
        if result and is_final and self.isVisible():
            self._asked = result
            self._lane.submit(partial(outcome_of, result, document.dataset), partial(self._show, result))
        elif result is None and not document.working:
            self._show(None, Outcome("There is no fit."))

    def _show(self, result: Result | None, outcome: Outcome) -> None:
        self.setEnabled(result is not None)
        self._shown = result
        self.headline.setText(outcome.headline)
        self.look_ahead(self._ahead)
        for label, text in ((self.against, outcome.against), (self.tested, outcome.tested)):
            label.setText(text)
            label.setVisible(bool(text))
        self.scores.setVisible(bool(result and result.rivals))
        self.rivals.setVisible(not (result and result.rivals))
        self._checks = outcome.checks
        self._show_checks()

    def _show_checks(self) -> None:
        for message in self.checks[len(self._checks) :]:
            message.clear()
        for message, check in zip(self.checks, self._checks, strict=False):
            names = {"columns": "Columns…", "auto": "Put all on auto", "errors": "See the errors", "rows": "Show"}
            name = "Leave out" if self._is_selected(check) else names[check.remedy]
            message.say(f"Check: {check.words}", (name, partial(self._mend, check)))

    def _is_selected(self, check: Check) -> bool:
        return bool(check.rows) and np.array_equal(self._document.selection, sorted(check.rows))

    def _mend(self, check: Check) -> None:
        """Rows are shown first, and left out only by a second click."""
        document = self._document
        if check.remedy == "rows":
            (document.leave_out if self._is_selected(check) else document.select)(np.array(check.rows))
        elif check.remedy == "auto":
            document.reset_settings()
        elif check.remedy == "columns":
            self.columns_wanted.emit()
        else:
            self.page_wanted.emit("Diagnostics")
        self._show_checks()  # a message clears itself when its button is pressed
