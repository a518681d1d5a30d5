import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStyleOptionViewItem

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import remove_rows
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.views.table import TableView
from tests.gui import driving


@pytest.fixture
def document(qtbot):
    table = remove_rows(read_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(1, 9))), [1])
    made = Document(Project(Dataset(table, Roles("y", ("x",))), Settings(kernel="linear", C=1.0, epsilon=0.1)))
    yield made
    made.stop()
    qtbot.waitUntil(jobs.idle, timeout=60_000)


@pytest.fixture
def view(qtbot, document):
    made = TableView(document)
    qtbot.addWidget(made)
    made.show()
    return made


def type_into(qtbot, view, row, column, text):
    index = view.grid.model().index(row, column)
    view.grid.edit(index)
    editor = view.grid.indexWidget(index)
    editor.setText(text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: view.grid.indexWidget(index) is None)


def style_of(view, row):
    option = QStyleOptionViewItem()
    view.grid.itemDelegate().initStyleOption(option, view.grid.model().index(row, 1))
    return option.font.strikeOut(), option.backgroundBrush.style() != Qt.BrushStyle.NoBrush


def test_an_edit_goes_through_the_document_and_can_be_undone(qtbot, view, document):
    type_into(qtbot, view, 0, 2, "0,5")
    assert document.dataset.table.column("y").values[0] == 0.5
    assert [view.grid.cells.text(0, column) for column in range(3)] == ["2", "2", "0.5"]
    document.undo()
    assert view.grid.cells.text(0, 2) == "4"


def test_text_in_a_numeric_cell_is_refused(qtbot, view, document):
    before = document.dataset
    type_into(qtbot, view, 0, 2, "<b>abc")
    assert document.dataset is before
    assert "“<b>abc”" in view.message.text()


def test_bring_back_takes_all_rows_when_none_of_the_selected_is_left_out(view, document):
    document.leave_out(np.array([3, 4]))
    document.select(np.array([6]))
    view.bring_back_button.click()
    assert not document.dataset.left_out


def test_the_selection_is_linked_both_ways_by_row_number(qtbot, view, document):
    view.grid.selectRow(1)
    qtbot.waitUntil(lambda: document.selection.tolist() == [3])
    document.select(np.array([6]))
    qtbot.wait(60)
    assert document.selection.tolist() == [6]
    assert [row for row in range(7) if style_of(view, row)[1]] == [4]


def test_rows_are_left_out_and_brought_back(view, document):
    document.select(np.array([3]))
    view.leave_out_button.click()
    assert [row for row in range(7) if style_of(view, row)[0]] == [1]
    assert "1 left out" in view.summary.text()
    view.bring_back_button.click()
    assert not document.dataset.left_out


def test_a_new_row_does_not_inherit_a_removed_rows_mark(view, document):
    document.leave_out(np.array([8]))
    document.select(np.array([3, 8]))
    view.remove_button.click()
    view.add_button.click()
    assert document.dataset.table.row_numbers.tolist() == [2, 4, 5, 6, 7, 8]
    assert not document.dataset.left_out
    assert view.grid.currentIndex().row() == 5


def shown_rows(view):
    return [int(view.grid.cells.text(row, 0)) for row in range(view.grid.cells.rows)]


def enter(qtbot, field, text):
    driving.type_into(field, text)
    qtbot.waitUntil(jobs.idle, timeout=60_000)


def test_sorting_changes_the_view_and_not_the_fit(qtbot, view, document):
    before = document.dataset
    for _ in range(2):
        view.grid.horizontalHeader().sectionClicked.emit(2)
    assert shown_rows(view) == [8, 7, 6, 5, 4, 3, 2] and document.dataset is before
    type_into(qtbot, view, 0, 2, "1")
    assert document.dataset.table.column("y").values[-1] == 1 and shown_rows(view)[-1] == 8
    document.undo()
    document.undo()
    assert shown_rows(view) == [2, 3, 4, 5, 6, 7, 8]


def test_a_filter_hides_rows_and_a_wrong_one_changes_nothing(qtbot, view, document):
    enter(qtbot, view.filter, "y > 30")
    assert shown_rows(view) == [6, 7, 8] and view.summary.text() == "3 of 7 rows"
    enter(qtbot, view.filter, "y > 60")
    assert "at least 2 usable rows" in view.message.text() and document.dataset.where == "y > 30"
    document.undo()
    assert len(shown_rows(view)) == 7 and not view.filter.text()


def test_a_column_is_added_changed_and_removed(qtbot, view, document):
    view.column_button.click()
    view.editor.name.setText("half")
    enter(qtbot, view.editor.formula, "x / 2")
    assert document.dataset.roles.inputs == ("x", "half") and view.editor.isHidden()
    type_into(qtbot, view, 0, 1, "9")
    assert view.grid.cells.text(0, 3) == "4.5" and not view.grid.cells.editable(0, 3)
    view.editor.edit("half")
    enter(qtbot, view.editor.formula, "y / 2")
    assert "give it away" in view.message.text() and view.editor.formula.text() == "y / 2"
    view.editor.remove_button.click()
    qtbot.waitUntil(lambda: document.dataset.table.names == ("x", "y"))


def test_finding_goes_from_match_to_match(qtbot, view, document):
    qtbot.keyClicks(view.finder, "4")
    qtbot.waitUntil(lambda: "match 1 of 2" in view.summary.text() and document.selection.tolist() == [2])
    qtbot.keyClick(view.finder, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "match 2 of 2" in view.summary.text() and document.selection.tolist() == [4])
