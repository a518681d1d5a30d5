"""The All fits tab's comings and goings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QTabBar, QWidget

from svr_lab.gui.document import Document
from svr_lab.gui.window.pages import ALL_FITS, PAGES

if TYPE_CHECKING:
    from svr_lab.gui.views.batch import BatchView


class AllFitsTab(QObject):
    """It is there only while there are several fits, and is turned to when they are asked for or opened."""

    def __init__(self, document: Document, tabs: QTabBar, show_page: Callable[[str], QWidget]) -> None:
        super().__init__(tabs)
        self._document, self._tabs, self._show_page = document, tabs, show_page
        self._index = [page.title for page in PAGES].index(ALL_FITS)
        self._asked: tuple[object, ...] | None = None
        self._connected = False
        document.batch_changed.connect(self._follow)
        document.opened.connect(self._turn_to_it)
        self._follow()

    def _follow(self) -> None:
        batch, before = self._document.batch, self._asked
        self._asked = (batch.targets, batch.by) if batch else None
        if batch is None and self._tabs.currentIndex() == self._index:
            self._show_page("Fit")
        self._tabs.setTabVisible(self._index, batch is not None)
        if self._asked != before:
            self._turn_to_it()

    def _turn_to_it(self) -> None:
        if self._document.batch:
            view = cast("BatchView", self._show_page(ALL_FITS))
            if not self._connected:
                self._connected = True
                view.fit_opened.connect(lambda: self._show_page("Fit"))
