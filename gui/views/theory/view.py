"""The Theory tab's pages."""

from PySide6.QtWidgets import QTabWidget

from gui.document import Document
from gui.views.theory.comparison import ComparisonPage
from gui.views.theory.misprints import MisprintsPage
from gui.views.theory.own_density import OwnDensityPage
from gui.views.theory.quantities import QuantitiesPage


class TheoryView(QTabWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.quantities, self.comparison = QuantitiesPage(document), ComparisonPage(document)
        self.own_density, self.misprints = OwnDensityPage(document), MisprintsPage()
        self.setDocumentMode(True)
        self.setAccessibleName("Theory pages")
        for page, title, tip in (
            (self.quantities, "I, G and Q", "The efficiency of your fit's loss, step by step"),
            (self.comparison, "Noise models", "The noise models side by side"),
            (self.own_density, "Own density", "Type a noise density, or estimate one from the residuals"),
            (self.misprints, "Misprints", "Where the paper's printed values differ from its definitions"),
        ):
            self.setTabToolTip(self.addTab(page, title), tip)
