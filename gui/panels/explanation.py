"""How good the fit is, and why its settings were chosen."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from svr_lab.engine.insight import summary
from svr_lab.engine.wording import count, number
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.text import plain_label


class ExplanationPanel(QWidget):
    """Its words are greyed while a newer fit is being worked out, and rewritten when that has been chosen."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.words = plain_label(wrap=True)
        self.words.setAccessibleName("Why these settings")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(plain_label("Why", bold=True))
        column.addWidget(self.words)
        document.result_changed.connect(self._show)
        document.dataset_changed.connect(self._show)
        document.stopped.connect(lambda: self._show(stopped=True))
        self._show()

    def _show(self, stopped: bool = False) -> None:
        document = self._document
        result = document.result
        outdated = result is not None and document.project.result is None and not stopped
        self.words.setEnabled(not outdated)
        if outdated:
            return
        lines = list(document.dataset.table.notes)
        if result:
            fit = result.fit
            on_edge, outside = int(fit.on_tube.sum()), int(fit.outside.sum())
            lines = [
                *fit.model.plan.reasons,
                *summary.notes(result),
                *lines,
                f"{count(on_edge, 'support vector')} on the tube's edge and {outside:,} outside it. "
                f"Primal objective {number(fit.primal, digits=5)}, dual {number(fit.dual, digits=5)}, "
                f"gap {abs(fit.gap):.1g}.",
            ]
        self.words.setText("\n\n".join(lines))
