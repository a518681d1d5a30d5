import pytest
import xlsxwriter
from PySide6.QtCore import Qt

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles
from svr_lab.gui import jobs
from svr_lab.gui.dialogs.import_dialog import ImportDialog
from tests.gui.driving import choose

TEXT = "Trial 4\na,b,w,y\n1,5,1,2\n2,3,2,4\n3,4,1,9\n"


@pytest.fixture
def settle(qtbot):
    return lambda: qtbot.waitUntil(jobs.idle, timeout=20_000)


@pytest.fixture
def opened(qtbot, settle):
    def open_dialog(source):
        dialog = ImportDialog(source)
        qtbot.addWidget(dialog)
        dialog.show()
        settle()
        return dialog

    return open_dialog


def test_it_previews_the_table_with_the_guessed_roles_and_the_lines_left_out(opened):
    dialog = opened(TEXT)
    assert dialog.preview.cells.text(2, 4) == "9"
    assert dialog.left_out.cells.text(0, 2) == "Trial 4"
    assert "above the table" in dialog.notes.toPlainText()
    dialog.ok_button.click()
    assert dialog.result() == ImportDialog.DialogCode.Accepted
    assert dialog.dataset.roles == Roles("y", ("a", "b", "w"))


def test_it_asks_about_each_ambiguity(opened, settle):
    dialog = opened("day;y\n03/04/2021;1,234\n05/04/2021;2,500\n")
    for wanted in ("1.234 (decimal comma)", "Month first: 4 March 2021"):
        assert not dialog.ok_button.isEnabled()
        next(answer for answer in dialog.answers if answer.text() == wanted).click()
        settle()
    assert [dialog.preview.cells.text(0, column) for column in (1, 2)] == ["2021-03-04", "1.234"]
    assert dialog.controls.choices["decimal"].value() == "comma"
    assert dialog.ok_button.isEnabled() and not dialog.answers


def test_a_correction_reads_again(opened, settle, tmp_path):
    (tmp_path / "t.csv").write_bytes("x,Сила\n1,2\n3,4\n5,-1\n".encode("cp866"))
    dialog = opened(tmp_path / "t.csv")
    choose(dialog.controls.choices["encoding"], "cp866")
    settle()
    assert dialog.dataset.roles.target == "Сила"
    dialog.controls.first_line.setValue(3)
    settle()
    assert len(dialog.dataset.table) == 2


def test_another_sheet_can_be_chosen_after_a_refusal(opened, settle, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Data")
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write_column("B1", ["y", 3, 5])
    dialog = opened(tmp_path / "book.xlsx")
    for name, message in (("Blank", "Sheet “Blank” of “book.xlsx” is empty."), ("Data", "")):
        choose(dialog.controls.choices["sheet"], name)
        settle()
        assert (dialog.message.text(), dialog.ok_button.isEnabled()) == (message, not message)


def test_hundreds_of_inputs_are_picked_as_a_range(opened, settle, qtbot):
    rows = [
        [f"c{column}" for column in range(1, 401)],
        *([str(row * row + column) for column in range(400)] for row in range(3)),
    ]
    dialog = opened("\n".join(map(",".join, rows)))
    for typed, role in (("1-399", None), ("10-300, 350", "inputs")):
        dialog.roles.find_field.clear()
        qtbot.keyClicks(dialog.roles.find_field, typed)
        qtbot.keyClick(dialog.roles.find_field, Qt.Key.Key_Return)
        dialog.roles.buttons[role].click()
        settle()
    assert dialog.isVisible()
    assert dialog.dataset.roles.inputs == tuple(f"c{column}" for column in (*range(10, 301), 350))


def test_chosen_roles_outlast_reading_a_column_as_categories(opened, settle):
    dialog = opened(TEXT)
    dialog.roles.list.selectRow(1)
    dialog.roles.give("target")
    dialog.roles.list.selectRow(2)
    dialog.roles.menu.actions()[-1].trigger()
    settle()
    assert dialog.dataset.roles.target == "b"
    assert dialog.dataset.table.column("w").heading.levels == ("1", "2")


def test_roles_that_cannot_be_fitted_are_explained_and_not_accepted(opened, settle):
    dialog = opened("x,site,y\n1,a,2\n2,b,4\n")
    dialog.roles.list.selectRow(1)
    dialog.roles.give("target")
    settle()
    dialog.accept()
    assert "“site” holds text" in dialog.message.text()
    assert dialog.isVisible() and dialog.dataset is None


def test_a_dataset_only_has_its_roles_edited(opened, settle):
    before = Dataset(read_text(TEXT), Roles("y", ("a", "w")), frozenset({2}))
    dialog = opened(before)
    dialog.roles.list.selectRow(2)
    dialog.roles.give("weights")
    settle()
    assert not dialog.controls.isVisible()
    assert dialog.dataset.roles == Roles("y", ("a",), weights="w")
    assert (dialog.dataset.table, dialog.dataset.left_out) == (before.table, before.left_out)


def test_a_second_table_is_chosen_and_its_replicates_are_stacked(opened, settle):
    second = "\nconc,OD 1,OD 2\n1,0.11,0.1\n2,0.2,0.22\n3,0.31,0.3\n4,0.38,0.4\n"
    dialog = opened("t,y\n" + "".join(f"{t},{t % 5}.5\n" for t in range(30)) + second)
    stack = dialog.controls.switches["stack"]
    assert not stack.isVisible()
    choose(dialog.controls.choices["table"], 2)
    settle()
    assert "Passed over: OD 1 (a replicate of OD 2)." in dialog.notes.toPlainText()
    stack.click()
    settle()
    assert (dialog.dataset.roles, len(dialog.dataset.table)) == (Roles("OD", ("conc",)), 8)


def test_rows_and_columns_are_swapped(opened, settle):
    dialog = opened("a,1,5,2\nb,4,<3,9\n")
    choose(dialog.controls.choices["transpose"], True)
    settle()
    assert (dialog.dataset.roles, dialog.preview.cells.text(1, 2)) == (Roles("b", ("a",)), "<3")


def test_hidden_rows_are_skipped_with_a_click(opened, settle, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2, 3])
        sheet.write_column("B1", ["y", 3, 99, 5])
        sheet.set_row(2, options={"hidden": True})
    dialog = opened(tmp_path / "book.xlsx")
    assert dialog.controls.switches["skip_hidden"].isVisible()
    dialog.controls.switches["skip_hidden"].click()
    settle()
    assert dialog.dataset.table.column("y").values.tolist() == [3, 5]
