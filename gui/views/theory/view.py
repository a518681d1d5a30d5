"""The Theory tab's pages. Each is built when it is first shown, since all at once would hold up the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from svr_lab.gui.document import Document
from svr_lab.gui.views.theory.comparison import ComparisonPage, ShapePage
from svr_lab.gui.views.theory.misprints import MisprintsPage
from svr_lab.gui.views.theory.own_density import OwnDensityPage
from svr_lab.gui.views.theory.quantities import QuantitiesPage

PAGES: dict[str, tuple[str, Callable[[Document], QWidget]]] = {
    "I, G and Q": ("The efficiency of your fit's loss, step by step", QuantitiesPage),
    "Noise models": ("The noise models side by side", ComparisonPage),
    "Shape p": ("The best ε/σ across the family of polynomial noise", ShapePage),
    "Own density": ("Type a noise density, or estimate one from the residuals", OwnDensityPage),
    "Misprints": ("Where the paper's printed values differ from its definitions", lambda _: MisprintsPage()),
}


class TheoryView(QTabWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.pages: dict[str, QWidget] = {}
        self.setDocumentMode(True)
        self.setAccessibleName("Theory pages")
        self.currentChanged.connect(self._build)
        for title, (tip, _) in PAGES.items():
            self.setTabToolTip(self.addTab(QWidget(), title), tip)

    def _build(self, index: int) -> None:
        if (tab := self.widget(index)) and (title := self.tabText(index)) not in self.pages:
            self.pages[title] = PAGES[title][1](self._document)
            holder = QVBoxLayout(tab)
            holder.setContentsMargins(0, 0, 0, 0)
            holder.addWidget(self.pages[title])
