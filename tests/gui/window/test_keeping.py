import csv
import shutil
import threading

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.exports import FORMATS, ExportFormat
from svr_lab.engine.storage.project_file import open_project
from svr_lab.gui.dialogs.export_figure import ExportFigureDialog
from tests.gui.driving import answer, choose_file, open_question, settle, wait_until

FORMS = {form.key: form for form in FORMATS}


def pick_file(window, path):
    choose_file(window, path)
    settle(window)


def left_out(path):
    return open_project(path).dataset.left_out


def leave_out_and_save(window, row):
    window.document.leave_out(np.array([row]))
    window.files.saving.save()
    settle(window)


@pytest.fixture
def project(window, table_file):
    window.files.open(table_file)
    settle(window)
    window.files.save_to(path := table_file.with_suffix(".svrlab"))
    settle(window)
    return path


@pytest.fixture
def overtaken(window, open_window, project):
    """The window, after a second one has saved a change to its project."""
    other = open_window()
    other.files.open(project)
    settle(other)
    leave_out_and_save(other, 5)
    return window


def test_a_save_with_no_edits_asks_and_can_reload(overtaken, project):
    overtaken.files.saving.save()
    assert "changed on disk" in answer(overtaken, "Reload")
    settle(overtaken)
    assert overtaken.document.dataset.left_out == left_out(project) == {5}
    leave_out_and_save(overtaken, 6)
    assert left_out(project) == {5, 6}


def test_a_copy_keeps_both_and_the_window_then_closes_as_asked(overtaken, project):
    overtaken.document.leave_out(np.array([6]))
    settle(overtaken)
    overtaken.close()
    answer(overtaken, "Save")
    answer(overtaken, "Save a copy…")
    pick_file(overtaken, copy := project.with_stem("copy"))
    wait_until(overtaken.isHidden)
    assert (left_out(project), left_out(copy)) == ({5}, {6})


def test_coming_back_to_the_window_tells_of_the_change(overtaken):
    overtaken.activateWindow()
    wait_until(lambda: "changed on disk" in overtaken.message.text())
    overtaken.message.action_button.click()
    settle(overtaken)
    assert overtaken.document.dataset.left_out == {5}


def test_what_the_command_line_rewrote_is_replaced_only_on_request(window, project, table_file):
    assert main(["fit", str(table_file), "-C", "7", "--no-validate", "--save", str(project)]) == 0
    leave_out_and_save(window, 6)
    answer(window, "Cancel")
    assert (open_project(project).settings.C, window.isWindowModified()) == (7, True)
    window.files.saving.save()
    answer(window, "Replace")
    settle(window)
    assert (left_out(project), window.isWindowModified()) == ({6}, False)


def test_reopening_the_project_after_saving_into_it_shows_what_was_saved(window, project):
    window.document.leave_out(np.array([6]))
    window.files.open(project)
    answer(window, "Save")
    settle(window)
    assert window.document.dataset.left_out == left_out(project) == {6}


def test_save_as_asks_about_another_project_and_refuses_a_table(window, project, table_file):
    before = table_file.read_bytes()
    window.files.saving.save_as()
    pick_file(window, table_file)
    assert "not a project" in window.message.text()
    assert table_file.read_bytes() == before
    shutil.copy(project, other := project.with_stem("other"))
    window.document.leave_out(np.array([6]))
    window.files.saving.save_as()
    pick_file(window, other)
    assert left_out(other) == set()
    answer(window, "Replace")
    settle(window)
    assert (left_out(other), window.message.text()) == ({6}, "")


def save_prediction(window):
    view = window.show_page("Predict")
    settle(window)
    view.save.click()


def save_plot(window):
    window.ask_for_plot("export")
    window.findChild(ExportFigureDialog).save_button.click()


def save_experiment(window):
    view = window.pages.view("Experiments")
    view.form.trials.set_value(1)
    window.show_page("Experiments")
    settle(window)
    view.export_button.click()


WRITERS = {
    "table": lambda window: window.exports.choose_and_write(FORMS["data"]),
    "report": lambda window: window.exports.choose_and_write(FORMS["report"]),
    "figure": save_plot,
    "prediction": save_prediction,
    "experiment": save_experiment,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_writer_asks_before_it_replaces_the_project_or_its_table(window, project, table_file, writer):
    for path, cause in ((project, "is a project"), (table_file, "was read from")):
        before = path.read_bytes()
        WRITERS[writer](window)
        pick_file(window, path)
        assert open_question(window).defaultButton().text() == "Cancel"
        assert cause in answer(window, "Cancel")
        settle(window)
        assert path.read_bytes() == before


def test_an_export_replaces_a_file_once_that_is_agreed(window, project, table_file):
    (earlier := project.with_name("earlier.py")).write_text("# earlier")
    for path in (earlier, table_file):
        window.exports.choose_and_write(FORMS["python"])
        pick_file(window, path)
        answer(window, "Replace")
        settle(window)
        assert "def predict" in path.read_text("utf-8")


def test_overlapping_exports_are_all_written_before_the_window_closes(window, tmp_path):
    gate = threading.Event()
    slow = ExportFormat("slow", "Slow", ".txt", lambda job: gate.wait() and job.path.touch())
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path in paths:
        window.exports.write(slow, path)
    window.close()
    assert window.isVisible()
    gate.set()
    wait_until(window.isHidden)
    assert all(path.exists() for path in paths)


def test_a_report_does_not_name_a_project_that_has_changed(overtaken, project):
    overtaken.exports.write(FORMS["report"], project.with_name("report.html"))
    settle(overtaken)
    assert left_out(project.with_name("report.html.svrlab")) == set()


def test_a_recovery_folder_that_cannot_be_written_is_told_of_until_it_can(window, tmp_path):
    (tmp_path / "recovery").write_text("in the way")
    window.document.change_settings(epsilon=0.3)
    window.recovery.copy_now()
    settle(window)
    assert "would be lost in a crash" in window.message.text()
    assert window.status_bar.unprotected.isVisible()
    (tmp_path / "recovery").unlink()
    window.recovery.copy_now()
    settle(window)
    assert not window.status_bar.unprotected.isVisible()
    assert [open_project(path).settings.epsilon for path in tmp_path.glob("recovery/*.svrlab")] == [0.3]
    assert window.recovery.orphans() == []


@pytest.mark.parametrize(
    ("mode", "given", "results"),
    [("rows", "x", ["prediction", "lower", "upper", "note"]), ("backwards", "y", ["x", "lower", "upper", "note"])],
)
def test_a_saved_prediction_keeps_the_files_other_columns(window, tmp_path, mode, given, results):
    (tmp_path / "new.csv").write_text(f"sample,{given},mass\nA,0.5,11\nB,0.6,12\n")
    view = window.show_page("Predict")
    view.mode.set_value(mode)
    (view.rows if mode == "rows" else view.measured).use_file(tmp_path / "new.csv")
    save_prediction(window)
    pick_file(window, tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["sample", given, *results, "mass"]
    assert {(row[0], row[-1]) for row in rows} == {("A", "11"), ("B", "12")}
