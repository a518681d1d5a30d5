"""The button that opens and closes the Theory panel."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QToolButton

from svr_lab.gui.document import Document


class TheorySwitch(QToolButton):
    """It starts open on generated data and closed on measured data, and remembers the user's choice for each."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setCheckable(True)
        self.setText("Theory panel")
        self.setAccessibleName(self.text())
        self.setToolTip("Show where ε stands on the efficiency curve, and what the noise looks like")
        self.clicked.connect(lambda is_open: QSettings().setValue(self._key, is_open))
        document.dataset_changed.connect(self._recall)
        self._recall()

    @property
    def _key(self) -> str:
        return f"window/theory/{'generated' if self._document.dataset.recipe else 'measured'}"

    def _recall(self) -> None:
        self.setChecked(bool(QSettings().value(self._key, self._document.dataset.recipe is not None, bool)))
