import csv

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QLineEdit

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.views.compare import CompareView
from svr_lab.gui.views.diagnostics import DiagnosticsView
from svr_lab.gui.views.predict import PredictView
from tests.gui.driving import choose

X = np.linspace(0, 10, 40)
NOISE = np.random.default_rng(0).normal(size=(2, 40))
LINEAR = Settings(kernel="linear", C=10, epsilon=0.05)


def dataset(**columns):
    *inputs, target = columns
    return Dataset(Table.of_numbers(columns), Roles(target, tuple(inputs)))


LINE = dataset(x=X, y=2 * X + 0.1 * NOISE[0] + 5 * (np.arange(40) == 6))
PLANE = dataset(a=X, b=NOISE[1], z=X - NOISE[1] + 0.1 * NOISE[0])


@pytest.fixture
def document(qtbot):
    yield Document(Project(LINE, LINEAR))
    jobs.shut_down()


@pytest.fixture
def settle(qtbot, document):
    return lambda: qtbot.waitUntil(lambda: document.settled and jobs.idle(), timeout=120_000)


@pytest.fixture
def shown(qtbot, document, settle):
    def show(kind):
        view = kind(document)
        qtbot.addWidget(view)
        view.resize(900, 590)
        view.show()
        settle()
        return view

    return show


def column(table, heading):
    index = list(table.cells.headings).index(heading)
    return [table.cells.text(row, index) for row in range(table.cells.rows)]


def test_a_suspect_is_marked_left_out_and_brought_back(document, shown, settle):
    view = shown(DiagnosticsView)
    suspects = view.suspects
    assert column(suspects.table, "Row") == ["7"]
    assert not suspects.leave_out.isEnabled()
    suspects.table.selectRow(0)
    assert document.selection.tolist() == [7]
    suspects.leave_out.click()
    settle()
    assert 7 not in document.result.fit.samples.rows
    assert column(suspects.table, "Error (σ)") == ["left out"]
    assert suspects.table.selected_rows() == [0]
    suspects.bring_back.click()
    settle()
    assert len(document.result.fit.samples) == 40


def test_the_list_follows_a_selection_made_elsewhere_without_changing_it(document, shown, settle):
    view = shown(DiagnosticsView)
    suspects = view.suspects
    document.select(np.array([3, 7]))
    document.change_settings(epsilon=0.06)
    settle()
    assert suspects.table.selected_rows() == [0]
    assert document.selection.tolist() == [3, 7]


def test_the_sweeps_run_only_on_their_page_and_never_show_an_old_fit(document, shown, settle):
    view = shown(DiagnosticsView)
    assert view.epsilon.plot.figure is view.importance.plot.figure is None
    view.setCurrentIndex(2)
    assert view.map.lane.busy
    view.setCurrentIndex(0)
    settle()
    assert view.map.found is None
    view.setCurrentIndex(2)
    settle()
    assert np.isfinite(view.map.found.errors).all()
    document.change_settings(epsilon=0.2)
    assert view.epsilon.plot.figure is view.map.plot.figure is None
    settle()
    assert view.epsilon.plot.figure.layers[2].position == 0.2


def test_a_stopped_sweep_can_be_run_again(shown, settle):
    view = shown(DiagnosticsView)
    view.setCurrentIndex(2)
    view.map.lane.stop()
    settle()
    assert "Stopped" in view.map.message.text()
    view.map.message.action_button.click()
    settle()
    assert np.isfinite(view.map.found.errors).all()


def test_clicks_on_the_sweeps_set_the_settings(document, shown, settle):
    document.change_settings(kernel="rbf", gamma=0.5, C=1)
    view = shown(DiagnosticsView)
    view.setCurrentIndex(2)
    settle()
    view.map.plot.clicked.emit(Pointer(11, 3))
    assert (document.settings.C, document.settings.gamma) == pytest.approx((10, 0.05))
    view.epsilon.plot.clicked.emit(Pointer(0.1234, 0))
    assert document.settings.epsilon == 0.123


def test_the_contour_map_takes_any_two_different_inputs(document, shown, settle):
    view = shown(DiagnosticsView)
    view.setCurrentIndex(1)
    assert "two or more" in view.contour.caption.text()
    document.open(Project(PLANE, LINEAR))
    settle()
    choose(view.contour.across, 1)
    settle()
    assert (view.contour.plot.figure.x.label, view.contour.plot.figure.y.label) == ("b", "a")
    assert view.importance.plot.figure.y.categories == ("b", "a")


def test_typed_values_are_predicted_and_cleared_when_the_fit_changes(qtbot, document, shown, settle):
    view = shown(PredictView)
    sheet = view.rows.typed
    sheet.edit(sheet.model().index(1, 0))
    qtbot.keyClicks(sheet.findChild(QLineEdit), "12,5")
    qtbot.keyClick(sheet.findChild(QLineEdit), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: view.table.cells.rows == 2)
    assert list(map(float, column(view.table, "prediction"))) == pytest.approx([10, 25], abs=0.1)
    assert column(view.table, "note")[1].startswith("Extrapolation")
    assert float(column(view.table, "lower")[0]) < 10 < float(column(view.table, "upper")[0])
    document.change_settings(epsilon=1.0)
    assert (view.table.cells.rows, view.plot.figure, view.save.isEnabled()) == (0, None, False)
    settle()
    assert column(view.table, "x") == ["5", "12.5"]


def test_the_sheet_keeps_paste_from_the_window(qtbot, shown, settle):
    view, stolen = shown(PredictView), []
    view.addAction(QAction(view, shortcut=QKeySequence.StandardKey.Paste, triggered=lambda: stolen.append(1)))
    view.activateWindow()
    view.rows.typed.setFocus()
    qtbot.waitUntil(view.rows.typed.hasFocus)
    QGuiApplication.clipboard().setText("1\n2\n3\n")
    qtbot.keySequence(view.rows.typed, QKeySequence.StandardKey.Paste)
    settle()
    assert (column(view.table, "x"), stolen) == (["1", "2", "3"], [])


def test_a_file_is_predicted_and_saved(tmp_path, shown, settle):
    view = shown(PredictView)
    (tmp_path / "wrong.csv").write_text("t,y\n1,2\n3,4\n")
    view.rows.use_file(tmp_path / "wrong.csv")
    settle()
    assert "needs the column “x”" in view.message.text()
    (tmp_path / "new.csv").write_text("id,x\na,1\nb,\nc,3\n")
    view.rows.use_file(tmp_path / "new.csv")
    settle()
    view.save.click()
    view.findChild(QFileDialog).selectFile(str(tmp_path / "out.csv"))
    view.findChild(QFileDialog).accept()
    settle()
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["prediction"] and round(float(row["prediction"])) for row in rows] == [2, "", 6]


def test_too_few_rows_for_an_interval_is_explained_and_the_predictions_stay(document, shown, settle):
    view = shown(PredictView)
    document.leave_out(document.dataset.table.row_numbers[2:])
    settle()
    assert "at least 3" in view.caveat.text()
    assert view.answer.table.names == ("x", "prediction", "note")


def test_one_input_has_a_slope_and_can_be_read_backwards(document, shown, settle):
    view = shown(PredictView)
    choose(view.mode, "grid")
    settle()
    assert list(map(float, column(view.table, "slope"))) == pytest.approx([2] * 101, abs=0.05)
    view.grid.start.setText("soon")
    view.grid.start.editingFinished.emit()
    assert "“soon”" in view.message.text()
    choose(view.mode, "backwards")
    view.measured.typed.fill(0, 0, [["7"]])
    settle()
    assert list(map(float, column(view.table, "x"))) == pytest.approx([3.5], abs=0.05)
    document.open(Project(PLANE, LINEAR))
    settle()
    assert view.answer.table.names[:3] == ("a", "b", "prediction")
    assert not view.mode.isEnabled()


def test_a_pinned_fit_is_compared_renamed_restored_and_removed(document, shown, settle):
    view = shown(CompareView)
    view.pin.click()
    document.change_settings(epsilon=2.0)
    settle()
    assert column(view.table, "ε") == ["0.05", "2"]
    view.table.model().setData(view.table.model().index(0, 0), "<b>narrow</b>")
    settle()
    assert [layer.label for layer in view.plot.figure.layers[1:]] == ["<b>narrow</b>", "Current fit"]
    view.table.selectRow(0)
    view.restore.click()
    assert document.settings == LINEAR
    view.remove.click()
    settle()
    assert column(view.table, "Name") == ["Current fit"]
    document.undo()
    assert [result.name for result in document.pinned] == ["<b>narrow</b>"]


def test_rows_to_predict_come_from_the_chosen_sheet_and_table(shown, settle, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        book.add_worksheet("May").write_column("A1", ["x", 1, 2])
        sheet = book.add_worksheet("June")
        for row, cells in enumerate(
            [("x", "z"), (3, 0), (4, 1), (5, 0), (), ("name", "x"), *zip("uvw", (6, 7, 8), strict=True)]
        ):
            sheet.write_row(row, 0, cells)
    view = shown(PredictView)
    view.rows.use_file(tmp_path / "new.xlsx")
    for option, value, expected in (("sheet", "May", [1, 2]), ("sheet", "June", [3, 4, 5]), ("table", 2, [6, 7, 8])):
        settle()
        assert view.rows.parts[option].isVisible()
        choose(view.rows.parts[option], value)
        settle()
        assert view.answer.table.column("x").values.tolist() == expected


def test_a_plates_own_unknowns_are_averaged_and_its_standards_judged(document, shown, settle):
    standards = "".join(f"s,{row // 2},{1 + row // 2 + 0.01 * NOISE[0, row]}\n" for row in range(12))
    table = read_text(f"sample,x,y\n{standards}p,,3.49\np,,3.51\nv,,>5\n")
    document.open(Project(Dataset(table, Roles("y", ("x",)))))
    view = shown(PredictView)
    choose(view.mode, "backwards")
    settle()
    assert [column(view.table, name) for name in ("sample", "y", "readings")] == [["p", "v"], ["3.5", ">5"], ["2", "1"]]
    assert float(column(view.table, "x")[0]) == pytest.approx(2.5, abs=0.02)
    choose(view.measured.average, False)
    settle()
    assert column(view.table, "sample") == ["p", "p", "v"]
    view.measured.close_file.click()
    view.measured.typed.fill(0, 0, [["<2"]])
    settle()
    assert "at most" in column(view.table, "note")[0]
    view.measured.own.click()
    settle()
    assert column(view.table, "sample") == ["p", "v"]

    choose(view.mode, "standards")
    settle()
    assert list(map(float, column(view.table, "recovery (%)")[1:])) == pytest.approx([100] * 5, abs=2)
    assert "(LOD): 0.0" in view.verdict.text()
    document.open(Project(dataset(x=X, y=np.sin(X) + 0.05 * NOISE[0])))
    settle()
    assert (view.mode.count(), view.verdict.isVisible()) == (3, False)
