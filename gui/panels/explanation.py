"""Why the fit is as it is: a short line for each topic, which opens to its evidence."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight.why import TOPICS, Reason, reasons_of
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.fold import Fold
from svr_lab.gui.widgets.text import plain_label


class ExplanationPanel(QWidget):
    """Its words are greyed while a newer fit is being worked out, and rewritten when that has been chosen."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._lane = document, Lane(self)
        self.folds = {topic: Fold(topic, "Show the evidence") for topic in TOPICS}
        self.evidence = {topic: plain_label(wrap=True) for topic in TOPICS}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(plain_label("Why", bold=True))
        for topic, fold in self.folds.items():
            self.evidence[topic].setAccessibleName(f"Why: {topic}")
            inside = QVBoxLayout(fold.body)
            inside.setContentsMargins(8, 0, 0, 8)
            inside.addWidget(self.evidence[topic])
            column.addWidget(fold)
        Fold.align(*self.folds.values())
        document.result_changed.connect(self._follow)
        document.dataset_changed.connect(self._follow)
        document.stopped.connect(lambda: self._follow(stopped=True))
        self._follow()

    def _follow(self, stopped: bool = False) -> None:
        document, result = self._document, self._document.result
        self._lane.cancel()
        if result is None:
            notes = document.dataset.table.notes
            self._show({"Rows": Reason("", notes)} if notes else {})
        elif document.project.result is None and not stopped:
            self.setEnabled(False)
        else:
            self._lane.submit(partial(_reasons, result, document.dataset), self._show)

    def _show(self, reasons: dict[str, Reason]) -> None:
        self.setEnabled(True)
        for topic, fold in self.folds.items():
            reason = reasons.get(topic, Reason("", ()))
            fold.summary.setText(reason.line)
            self.evidence[topic].setText("\n\n".join(reason.evidence))


def _reasons(result: Result, dataset: Dataset, _: Job) -> dict[str, Reason]:
    return reasons_of(result, dataset)
