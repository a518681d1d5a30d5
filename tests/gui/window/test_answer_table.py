import numpy as np
from PySide6.QtCore import QRect, Qt

from tests.gui.driving import settle


def test_a_long_note_is_shown_whole_without_scrolling_sideways(window):
    doses = np.repeat([0, 1, 2, 4, 8, 16], 2)
    signals = doses / (4 + doses) + np.random.default_rng(0).normal(0.1, 0.01, len(doses))
    window.files.open("\n".join(["dose,OD", *map("{},{:.3f}".format, doses, signals), ",5"]))
    window.resize(1000, 690)
    settle(window)
    window.fit_view.unknowns_wanted.emit()
    settle(window)
    table = window.show_page("Predict").table
    last = len(table.cells.headings) - 1
    cell, note = table.visualRect(table.model().index(0, last)), table.cells.text(0, last)
    assert table.fontMetrics().horizontalAdvance(note) > cell.width()
    needed = table.fontMetrics().boundingRect(QRect(0, 0, cell.width(), 0), Qt.TextFlag.TextWordWrap, note)
    assert needed.height() <= cell.height()
    assert table.viewport().rect().contains(cell)
