"""The page on show between its side panels, which keep their widths as they come and go with the tabs."""

from collections.abc import Iterable
from functools import partial
from typing import cast

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from svr_lab.gui.window.pages import Page, Pages

PANEL_LETTERS = {"left": 53, "right": 41}
PANEL_SHARE = 0.27  # of the window at most, so that large text leaves room for the plots
LAYOUT_MS = 5


class Workspace(QSplitter):
    def __init__(self, controls: Iterable[QWidget], pages: Pages, theory: QWidget) -> None:
        super().__init__(childrenCollapsible=False)
        self._pages, self._panels = pages, {"left": _scrolling(controls), "right": theory}
        self._widths = dict.fromkeys(self._panels, 0)
        for part in (self._panels["left"], pages, theory):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.splitterMoved.connect(self._note_widths)
        # A wide page that is not on show must not widen the window.
        pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        pages.setMinimumSize(400, 300)

    def turn_to(self, page: Page) -> None:
        # Every plot would repaint the whole window as it is laid out, so paint once, afterwards.
        self.setUpdatesEnabled(False)
        QTimer.singleShot(LAYOUT_MS, self, partial(self.setUpdatesEnabled, True))
        self._pages.setCurrentWidget(self._pages.view(page.title))

    def place_panels(self, page: Page, theory_wanted: bool) -> None:
        """A page without the controls can't do without the Theory panel that it has."""
        self._panels["left"].setVisible(page.with_controls)
        self._panels["right"].setVisible(page.with_theory and (theory_wanted or not page.with_controls))
        self._apply_widths()

    def reset_widths(self) -> None:
        letter, widest = QFontMetrics(QApplication.font()).averageCharWidth(), int(PANEL_SHARE * self.window().width())
        self._widths = {side: min(letter * letters, widest) for side, letters in PANEL_LETTERS.items()}
        self._apply_widths()

    def restore_widths(self) -> None:
        self.reset_widths()
        for side, usual in self._widths.items():
            self._widths[side] = cast(int, QSettings().value(f"window/{side}", usual, int))
        self._apply_widths()

    def remember_widths(self) -> None:
        for side, width in self._widths.items():
            QSettings().setValue(f"window/{side}", width)

    def _apply_widths(self) -> None:
        taken = sum(
            self._widths[side] + self.handleWidth() for side, each in self._panels.items() if not each.isHidden()
        )
        self.setSizes([self._widths["left"], self.window().width() - taken, self._widths["right"]])

    def _note_widths(self) -> None:
        left, _, right = self.sizes()
        self._widths = {"left": left or self._widths["left"], "right": right or self._widths["right"]}


def _scrolling(panels: Iterable[QWidget]) -> QScrollArea:
    inside = QWidget()
    stack = QVBoxLayout(inside)
    stack.setContentsMargins(10, 6, 6, 6)
    stack.setSpacing(12)
    for panel in panels:
        stack.addWidget(panel)
    stack.addStretch(1)
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inside)
    area.setMinimumWidth(inside.minimumSizeHint().width() + 16)
    return area
