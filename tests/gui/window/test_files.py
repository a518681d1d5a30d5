import re
import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QDialog

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.tuning import automatic
from svr_lab.gui.dialogs import help as manual
from svr_lab.gui.dialogs.import_dialog import ImportDialog
from svr_lab.gui.faults import report_faults_in
from svr_lab.gui.window.files import recent_files
from tests.gui.driving import answer, assert_nothing_stale, choose, settle, wait_until


def drop(window, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    action, button, keys = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(500, 300), action, content, button, keys))
    settle(window)


def test_a_dropped_table_is_fitted_and_sliced_along_any_input(window, table_file):
    drop(window, table_file)
    view = window.fit_view
    assert window.windowTitle().startswith("plant.csv")
    assert window.document.result.validation.r2 > 0.9
    assert view.held_out.isVisible()
    assert view.held_out.figure.y.label == "Predicted yield"
    choose(view.along, "<b>spare</b>")
    settle(window)
    assert view.curve.figure.x.label == "<b>spare</b>"
    assert "&lt;b&gt;" in view.curve.canvas.x_axis.labelText
    assert recent_files() == [table_file]


def test_the_target_and_inputs_can_be_chosen(window, table_file):
    drop(window, table_file)
    columns = window.data_panel.columns
    choose(columns.target, "heat")
    settle(window)
    columns.inputs.list.item(2).setCheckState(Qt.CheckState.Checked)
    columns.inputs.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    wait_until(lambda: window.document.dataset.roles.inputs == ("flow", "yield"))
    settle(window)
    assert window.document.result.fit.samples.target.name == "heat"
    assert_nothing_stale(window)


def test_a_paste_is_a_table_that_is_not_yet_saved(window, qapp):
    qapp.clipboard().setText("dose\tresponse\n" + "".join(f"{x}\t{2 * x + 1}\n" for x in range(12)))
    window.paste()
    settle(window)
    assert window.document.result.fit.model.predict(np.array([[4.5]])) == pytest.approx(10, abs=0.01)
    assert window.isWindowModified()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", b"", "empty"),
        ("one.csv", b"x,y\n1,2\n", "2 usable rows"),
        ("infinite.csv", b"x,y\n1,2\n2,inf\n3,4\n", "infinite"),
        ("words.csv", b"x,y\na,b\nc,d\ne,f\n", "numbers"),
        ("broken.svrlab", b"PK nothing", "damaged"),
    ],
)
def test_a_bad_file_is_explained_and_the_work_stays(window, tmp_path, name, content, cause):
    before = window.document.project
    (tmp_path / name).write_bytes(content)
    drop(window, tmp_path / name)
    assert cause in window.message.text()
    assert window.document.project is before


def test_a_project_reopens_whole_with_no_refit(window, open_window, table_file, tmp_path, monkeypatch):
    drop(window, table_file)
    window.document.pin()
    window.document.leave_out(np.array([3, 4]))
    window.document.change_settings(epsilon=0.2)
    settle(window)
    window.files.save_to(tmp_path / "work.svrlab")
    settle(window)
    assert not window.isWindowModified()

    other = open_window()
    monkeypatch.setattr(automatic, "auto_fit", None)
    drop(other, tmp_path / "work.svrlab")
    np.testing.assert_array_equal(other.document.result.fit.fitted, window.document.result.fit.fitted)
    assert (other.document.settings.epsilon, other.document.dataset.left_out) == (0.2, {3, 4})
    assert [result.name for result in other.document.pinned] == ["Fit 1"]


def test_saving_and_exporting_in_mid_search_end_with_the_finished_fit(window, tmp_path):
    window.document.change_settings(C=0.3)
    window.files.save_to(tmp_path / "early.svrlab")
    window.exports.write(next(form for form in FORMATS if form.key == "python"), tmp_path / "model.py")
    settle(window)
    fit, exported = window.document.result.fit, {}
    np.testing.assert_array_equal(open_project(tmp_path / "early.svrlab").result.fit.fitted, fit.fitted)
    exec((tmp_path / "model.py").read_text("utf-8"), exported)
    np.testing.assert_allclose(exported["predict"](fit.samples.x), fit.model.predict(fit.samples.x), atol=1e-8)


def test_work_with_no_fit_is_saved_once(window, tmp_path):
    window.document.open(Project(generate(Recipe(rows=3000))))
    window.stop()
    settle(window)
    news = []
    window.files.said.connect(news.append)
    window.files.save_to(tmp_path / "stopped.svrlab")
    settle(window)
    assert news == ["Saved stopped.svrlab."]
    assert len(open_project(tmp_path / "stopped.svrlab").dataset.table) == 3000


def test_unsaved_work_is_asked_about(window, table_file):
    window.document.change_settings(epsilon=0.3)
    drop(window, table_file)
    answer(window, "Cancel")
    window.close()
    answer(window, "Cancel")
    assert window.isVisible()
    assert window.document.settings.epsilon == 0.3
    drop(window, table_file)
    answer(window, "Don't save")
    assert window.document.dataset.table.name == "plant.csv"


def test_work_is_offered_back_after_a_crash_but_not_from_a_running_window(window, open_window):
    window.document.change_settings(epsilon=0.3)
    window.recovery.copy_now()
    settle(window)
    other = open_window()
    assert other.recovery.orphans() == []

    window.recovery._lock.unlock()  # what the end of its process amounts to
    other.recovery.offer()
    answer(other, "Recover")
    settle(other)
    assert other.document.settings.epsilon == 0.3
    assert other.isWindowModified()


def test_an_unexpected_error_is_logged_and_the_work_survives(window, tmp_path, monkeypatch):
    window.document.change_settings(epsilon=0.3)
    settle(window)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_faults_in(window, tmp_path / "errors.log")
    monkeypatch.setattr(automatic, "auto_fit", lambda *_: 1 / 0)
    window.document.change_settings(C=2)
    settle(window)
    assert "ZeroDivisionError" in (tmp_path / "errors.log").read_text()
    assert "errors.log" in window.message.text()
    assert open_project(next((tmp_path / "recovery").glob("*.svrlab"))).settings.epsilon == 0.3


def test_every_page_of_the_manual_is_there(window):
    dialog = manual.HelpDialog(window)
    for index, name in enumerate(manual.PAGES):
        dialog.contents.setCurrentRow(index)
        assert (manual.DOCS / name).read_text("utf-8").splitlines()[0].lstrip("# ") in dialog.reader.toPlainText()


def test_every_link_of_the_manual_leads_to_its_heading(window):
    dialog = manual.HelpDialog(window)
    dialog.show()
    assert set(manual.PAGES) == {path.name for path in manual.DOCS.glob("*.md")}
    links = {
        (page or name, heading)
        for name in manual.PAGES
        for page, heading in re.findall(r"\]\(([\w-]+\.md)?(?:#([^)]+))?\)", (manual.DOCS / name).read_text("utf-8"))
    }
    for page, heading in sorted(links):
        dialog.reader.anchorClicked.emit(QUrl(f"{page}#{heading}"))
        assert dialog.reader.source().fileName() == page
        if heading:
            assert dialog.reader.textCursor().block() == dialog.reader.headings()[heading]
            assert dialog.reader.viewport().rect().contains(dialog.reader.cursorRect().center())


def test_reading_a_file_another_way_keeps_the_work(window, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("x,y,z\n" + "".join(f"{x},{-999 if x == 9 else x * x},{x % 3}\n" for x in range(20)))
    drop(window, path)
    choose(window.data_panel.columns.target, "y")
    settle(window)
    window.document.leave_out(np.array([2]))
    window.files.read_again()
    dialog = window.findChild(ImportDialog)
    dialog.controls.set("missing", ("-999",))
    wait_until(lambda: dialog.dataset)
    dialog.accept()
    settle(window)
    dataset = window.document.dataset
    assert (dataset.roles.target, dataset.left_out, dataset.table.column("y").missing) == ("y", {2}, 1)
    window.document.undo()
    assert window.document.dataset.table.column("y").missing == 0


def test_the_first_slice_is_along_the_input_that_matters_most(window, tmp_path):
    x = np.random.default_rng(2).uniform(size=(60, 3))
    np.savetxt(tmp_path / "t.csv", np.c_[x, x @ [1, 9, 0]], delimiter=",", header="a,b,c,y", comments="")
    drop(window, tmp_path / "t.csv")
    assert window.fit_view.along.value() == window.fit_view.curve.figure.x.label == "b"


def test_a_target_that_the_inputs_do_not_predict_is_pointed_out(window, tmp_path):
    np.savetxt(
        tmp_path / "t.csv", np.random.default_rng(2).normal(size=(200, 2)), delimiter=",", header="x,room", comments=""
    )
    drop(window, tmp_path / "t.csv")
    assert "“room” hardly better than its mean" in window.fit_view.outcome.checks[0].text()


@pytest.mark.parametrize("predicted_before", [False, True])
def test_a_plates_unknowns_are_one_click_from_its_curve(window, table_file, tmp_path, predicted_before):
    if predicted_before:
        drop(window, table_file)
        window.show_page("Predict")
        settle(window)
        window.show_page("Fit")
    noise = np.random.default_rng(0).normal(0, 0.01, 12)
    standards = "".join(f"{row // 2},{1 + row // 2 + noise[row]}\n" for row in range(12))
    (tmp_path / "plate.csv").write_text(f"conc,od\n{standards},3.5\n,2.2\n")
    drop(window, tmp_path / "plate.csv")
    assert window.fit_view.message.text() == "The table has 2 rows with “od” but no “conc”."
    window.fit_view.message.action_button.click()
    settle(window)
    view = window.pages.view("Predict")
    assert view.isVisible()
    assert view.answer.table.column("conc").values == pytest.approx([2.5, 1.2], abs=0.03)


@pytest.mark.parametrize(
    "ask",
    [
        lambda window: window.files.edit_roles(),
        lambda window: window.files.read_again(),
        lambda window: window.data_panel.scope.ask_for_several(),
        lambda window: window.data_panel.scope.ask_for_test_set(),
        lambda window: window.ask_for_plot("edit"),
    ],
)
def test_a_dialog_about_the_old_table_closes_when_another_has_been_read(window, table_file, ask):
    drop(window, table_file)
    window.files.open("a,b\n1,2\n2,4\n3,7\n")
    ask(window)
    assert any(dialog.isVisible() for dialog in window.findChildren(QDialog))
    settle(window)
    assert window.document.dataset.roles.target == "b"
    assert not any(dialog.isVisible() for dialog in window.findChildren(QDialog))
