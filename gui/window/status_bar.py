"""The status bar: the fit in a line, the progress of any work, and passing news."""

import html

from PySide6.QtWidgets import QSizePolicy, QStatusBar

from svr_lab.engine.insight import summary
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.text import plain_label

NEWS_MS = 6000
VIOLATION = "The violation is the largest breach of the optimality conditions, checked on every row"


class StatusBar(QStatusBar):
    """It shows the progress of the document's own lanes, and of these `others`."""

    def __init__(self, document: Document, *others: Lane) -> None:
        super().__init__()
        self._document, fitter = document, document.fitter
        self.summary = plain_label()
        self.summary.setAccessibleName("Status")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary.setIndent(8)
        self.activity = Activity(fitter.quick_lane, fitter.search_lane, document.rivals_lane, *others)
        self.unprotected = plain_label("No recovery copy", bold=True)
        self.unprotected.setContentsMargins(6, 0, 8, 0)
        self.activity.setContentsMargins(0, 0, 6, 0)
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self.activity)
        self.addPermanentWidget(self.unprotected)
        self.unprotected.hide()
        self.setMinimumHeight(self.activity.stop_button.sizeHint().height() + 6)
        self.activity.stop_button.clicked.connect(document.stop)
        document.result_changed.connect(self._sum_up)

    def show_news(self, news: str) -> None:
        self.showMessage(news, NEWS_MS)

    def show_recovery_trouble(self, trouble: str) -> None:
        self.unprotected.setVisible(bool(trouble))
        self.unprotected.setToolTip(f"<p>{html.escape(trouble)}</p>")

    def _sum_up(self) -> None:
        result, is_generated = self._document.result, self._document.dataset.recipe is not None
        headline = summary.headline if is_generated else summary.brief_headline
        self.summary.setToolTip(VIOLATION if is_generated else "")
        self.summary.setText(headline(result) if result else "")
