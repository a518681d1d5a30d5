"""The Data panel: generated data or a table."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.gui.document import Document
from svr_lab.gui.panels.columns import ColumnControls
from svr_lab.gui.panels.generator import GeneratorControls
from svr_lab.gui.panels.scope import ScopeControls
from svr_lab.gui.widgets.text import button, plain_label


class DataPanel(QWidget):
    """Changing the source replaces the open work, so the window is asked to do it."""

    generate_wanted = Signal()
    file_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.generator, self.columns = GeneratorControls(document), ColumnControls(document)
        self.scope = ScopeControls(document)
        self._generate = button(
            "Generate", "Go to the paper's example, and generate data of your own", self._to_generate
        )
        self._generate.setCheckable(True)
        self._file = button(
            "Open file…", "Open a table or a project. You can also drop one on the window.", self.file_wanted.emit
        )

        heading = QHBoxLayout()
        heading.addWidget(plain_label("Data", bold=True), 1)
        heading.addWidget(self._generate)
        heading.addWidget(self._file)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(heading)
        column.addWidget(self.generator)
        column.addWidget(self.columns)
        column.addWidget(self.scope)
        document.dataset_changed.connect(self._show)
        self._show()

    def _to_generate(self) -> None:
        self._show()
        if self._document.dataset.recipe is None:
            self.generate_wanted.emit()

    def _show(self) -> None:
        generated = self._document.dataset.recipe is not None
        self._generate.setChecked(generated)
        self.generator.setVisible(generated)
        self.columns.setVisible(not generated)
        self.scope.setVisible(not generated or bool(self._document.dataset.test_rows))
