"""The manual, read from the docs that ship with the program, and the About box."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMessageBox, QTextBrowser, QWidget

from svr_lab.engine import __version__
from svr_lab.gui.dialogs.asking import open_once
from svr_lab.gui.resources import resource_path

DOCS = resource_path().parent / "docs"
PAGES = {
    "index.md": "What do you want to do?",
    "window.md": "The window",
    "tables.md": "Tables",
    "results.md": "Checking a fit",
    "predicting.md": "Predicting and optimising",
    "calibration.md": "Calibration",
    "series-and-terms.md": "Series and terms",
    "spectra.md": "Spectra",
    "several-fits.md": "Several fits",
    "exports.md": "Exports",
    "projects.md": "Projects",
    "command-line.md": "The command line",
    "library.md": "The Python library",
    "automatic-fit.md": "The automatic fit",
    "standards-and-replicates.md": "Replicates and intervals",
    "theory.md": "Noise and the best ε",
    "paper.md": "The paper",
    "lecture.md": "The lecture",
    "solvers.md": "Solvers",
    "measurements.md": "Measurements",
    "speed.md": "Speed of each feature",
    "install.md": "Installing",
    "architecture.md": "Architecture",
}
WIDEST_IMAGE = 620


class _Reader(QTextBrowser):
    def headings(self) -> dict[str, QTextBlock]:
        """By the name that a Markdown link gives each."""
        blocks = map(self.document().findBlockByNumber, range(self.document().blockCount()))
        headed = (block for block in blocks if block.blockFormat().headingLevel())
        return {re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-"): block for block in headed}

    def scroll_to_heading(self, name: str) -> None:
        if block := self.headings().get(name):
            self.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading comes to the top, from below
            self.setTextCursor(QTextCursor(block))

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        url = QUrl(name)
        image, ratio = QImage(str(DOCS / (url.toLocalFile() or url.path()))), self.devicePixelRatioF()
        if image.width() > WIDEST_IMAGE:
            image = image.scaledToWidth(round(WIDEST_IMAGE * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("SVR Lab manual")
        self.resize(940, 620)
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.addItems(list(PAGES.values()))
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.reader = _Reader(openLinks=False)
        self.reader.setAccessibleName("The manual")
        self.reader.document().setDocumentMargin(14)
        row = QHBoxLayout(self)
        row.addWidget(self.contents)
        row.addWidget(self.reader, 1)
        self.contents.currentRowChanged.connect(lambda index: self._show(list(PAGES)[index]))
        self.reader.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)

    def _show(self, name: str) -> None:
        self.reader.setSource(QUrl.fromLocalFile(DOCS / name))

    def _follow(self, link: QUrl) -> None:
        if link.fileName() in PAGES:
            self.contents.setCurrentRow(list(PAGES).index(link.fileName()))
        if link.hasFragment():
            self.reader.scroll_to_heading(link.fragment(QUrl.ComponentFormattingOption.FullyDecoded))


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent)
    box.setWindowTitle("About SVR Lab")
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.setText(f"SVR Lab {__version__}")
    box.setInformativeText(
        "Support vector regression for measured data. It chooses ε from the noise, after Smola, Murata, Schölkopf "
        "and Müller, “Asymptotically Optimal Choice of ε-Loss for Support Vector Machines” (1998).\n\n"
        "Free software under the GNU GPL, version 3 or later, with no warranty. It never uses the network."
    )
    open_once(box)
