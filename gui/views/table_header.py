"""The data table's headings: a click sorts, and the context menu also edits formulas."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex, QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from svr_lab.gui.document import Document
from svr_lab.gui.views.table_formulas import ColumnEditor
from svr_lab.gui.widgets.data_table import DataTable


class SortingHeader(QObject):
    def __init__(self, grid: DataTable, document: Document, editor: ColumnEditor) -> None:
        super().__init__(grid)
        self._grid, self._document, self._editor = grid, document, editor
        self._header = header = grid.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()  # it would select every row
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._cycle)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._show_menu)
        grid.doubleClicked.connect(self._edit_formula)

    def show_order(self) -> None:
        shown, names = self._document.project.presentation, self._document.dataset.table.names
        order = Qt.SortOrder.DescendingOrder if shown.descending else Qt.SortOrder.AscendingOrder
        self._header.setSortIndicator(names.index(shown.sorted_by) + 1 if shown.sorted_by in names else -1, order)

    def sort(self, name: str, descending: bool = False) -> None:
        """With no name, in the file's order."""
        wanted = replace(self._document.project.presentation, sorted_by=name, descending=descending)
        self._document.set_presentation(wanted, "Sort the table")
        self.show_order()

    def _name(self, section: int) -> str:
        table = self._grid.table
        return table.names[section - 1] if table is not None and section > 0 else ""

    def _cycle(self, section: int) -> None:
        name, shown = self._name(section), self._document.project.presentation
        if name and name == shown.sorted_by:
            self.sort("" if shown.descending else name, not shown.descending)
        else:
            self.sort(name)

    def _is_derived(self, name: str) -> bool:
        table = self._document.dataset.table
        return name in table.names and bool(table.column(name).heading.derivation)

    def _edit_formula(self, index: QModelIndex) -> None:
        if self._is_derived(name := self._name(index.column())):
            self._editor.edit(name)

    def _show_menu(self, position: QPoint) -> None:
        name, menu = self._name(self._header.logicalIndexAt(position)), QMenu(self._grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if name:
            menu.addAction("Sort, lowest first", partial(self.sort, name, False))
            menu.addAction("Sort, highest first", partial(self.sort, name, True))
        menu.addAction("The file's order", partial(self.sort, "", False))
        if self._is_derived(name):
            menu.addSeparator()
            menu.addAction("Edit the formula", partial(self._editor.edit, name))
            menu.addAction("Remove the column", partial(self._editor.remove, name))
        menu.popup(self._header.mapToGlobal(position))
