"""The central tabs. Each is built when it is first shown or the window has time, which keeps the start quick."""

import importlib
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from svr_lab.gui.document import Document

BUILD_EVERY_MS = 200
# The last page, whose tab is there only while there are several fits.
ALL_FITS = "All fits"


@dataclass(frozen=True)
class Page:
    title: str
    tip: str
    file: str
    view: str
    with_controls: bool = True
    with_theory: bool = False

    @property
    def module(self) -> str:
        return f"svr_lab.gui.views.{self.file}"


PAGES = (
    Page("Fit", "How well it predicts, with the points and the curve", "fit", "FitView", with_theory=True),
    Page("Explore", "What each input does, why a row gets its value, and the best inputs", "explore", "ExploreView"),
    Page("Diagnostics", "Residuals, suspect rows and which inputs matter", "diagnostics", "DiagnosticsView"),
    Page(
        "Predict",
        "Predictions with intervals, unknowns read backwards, and a calibration's limits",
        "predict",
        "PredictView",
    ),
    Page("Compare", "Other methods and pinned fits, side by side", "compare", "CompareView"),
    Page("Table", "See and edit the data", "table", "TableView"),
    Page("Theory", "Noise models and their efficiency, in depth", "theory", "TheoryView", False, True),
    Page("Experiments", "Reproduce the paper's figures", "experiments", "ExperimentsView", False),
    Page("Lessons", "Seven short lessons on how SVR works", "lessons", "LessonsView", False),
    Page(ALL_FITS, "Several fits in one table, and side by side", "batch", "BatchView"),
)


class Pages(QStackedWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._views: dict[str, QWidget] = {}

    @property
    def all_built(self) -> bool:
        return len(self._views) == len(PAGES)

    def build_ahead(self) -> None:
        """One page at a time, while the user's hand and the fit are at rest."""
        if self.all_built:
            return
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton and not self._document.working:
            self.view(next(page.title for page in PAGES if page.title not in self._views)).ensurePolished()
        QTimer.singleShot(BUILD_EVERY_MS, self, self.build_ahead)

    def view(self, title: str) -> QWidget:
        if title not in self._views:
            page = next(page for page in PAGES if page.title == title)
            self._views[title] = getattr(importlib.import_module(page.module), page.view)(self._document)
            self.addWidget(self._views[title])
        return self._views[title]
