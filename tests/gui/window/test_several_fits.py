import pytest
from PySide6.QtCore import Qt

from svr_lab.gui.window.pages import ALL_FITS, PAGES
from tests.engine.batches.tables import plates, write
from tests.gui.driving import settle

TAB = [page.title for page in PAGES].index(ALL_FITS)


@pytest.fixture
def scope(window, tmp_path):
    window.files.open(plates(tmp_path / "plates.csv", rows=10))
    settle(window)
    return window.data_panel.scope


def test_several_fits_are_asked_for_opened_used_and_undone(window, scope, tmp_path):
    assert not window.tabs.isTabVisible(TAB)
    dialog = scope.ask_for_several()
    settle(window)
    dialog.targets.findItems("od, raw", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    dialog.by.set_value("plate")
    dialog.buttons.accepted.emit()
    settle(window)
    view = window.pages.view(ALL_FITS)
    assert window.tabs.currentIndex() == TAB and view.table.cells.rows == 6
    assert "No fit for mass, plate = D" in view.problems.text()

    view.table.clicked.emit(view.table.model().index(1, 0))
    settle(window)
    assert window.fit_view.isVisible() and scope.showing.currentText() == "B · od, raw"
    assert window.document.result.fit.samples.rows.tolist() == list(range(11, 21))

    predict = window.show_page("Predict")
    predict.rows.use_file(write(tmp_path / "new.csv", ("plate", "dose"), [("A", 2), ("B", 2)]))
    settle(window)
    assert predict.answer.table.column("prediction_mass").values == pytest.approx([7, 9], abs=0.15)
    window.document.undo()
    window.document.undo()
    settle(window)
    assert not window.tabs.isTabVisible(TAB) and not scope.showing.isVisible()


def test_a_test_set_is_chosen_refused_and_undone(window, scope, tmp_path):
    dialog = scope.ask_for_test_set()
    dialog.use_file(write(tmp_path / "other.csv", ("p", "q"), [(1, 2), (3, 4)]))
    dialog.buttons.accepted.emit()
    settle(window)
    assert "The test file “other.csv” lacks" in dialog.message.text() and not window.document.dataset.test_rows
    dialog.use_file(plates(tmp_path / "later.csv", seed=1, rows=3))
    dialog.buttons.accepted.emit()
    settle(window)
    assert (len(window.document.dataset.test_rows), len(window.document.result.fit.samples)) == (10, 31)

    predict = window.show_page("Predict")
    predict.rows.use_file(tmp_path / "later.csv")
    settle(window)
    assert predict.verdict.text().startswith("Scored against “mass”. On 10 rows: RMSE")
    window.document.undo()
    assert len(window.document.dataset.table) == 31
