"""What is offered does something, and stays put."""

from dataclasses import replace

from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import save_project
from svr_lab.gui.text_size import apply_text_scale
from tests.engine.storage.made import spectra_dataset
from tests.gui.driving import daily_load, settle


def test_the_curves_controls_rest_while_the_terms_are_shown(window, tmp_path):
    (tmp_path / "load.csv").write_text(daily_load())
    window.files.open(tmp_path / "load.csv")
    settle(window)
    view = window.fit_view
    view.show_terms.click()
    assert not view.along.isEnabled()
    view.show_terms.click()
    assert view.along.isEnabled()


def test_a_spectrum_alone_has_its_own_page_which_outlasts_a_refit(window, tmp_path):
    dataset = spectra_dataset(24, channels=25)
    dataset = replace(dataset, roles=replace(dataset.roles, inputs=dataset.roles.inputs[1:]))
    save_project(Project(dataset), tmp_path / "nir.svrlab")
    window.files.open(tmp_path / "nir.svrlab")
    settle(window)
    pages = window.show_page("Diagnostics")
    names = [pages.tabText(index) for index in range(pages.count())]
    pages.setCurrentIndex(names.index("Spectra"))
    window.document.leave_out(window.document.dataset.table.row_numbers[:1])
    settle(window)
    assert names[pages.currentIndex()] == "Spectra"
    assert not pages.isTabVisible(names.index("Inputs"))


def test_a_change_of_text_size_never_holds_the_window_itself(window, qtbot):
    try:
        apply_text_scale(1.15)
        assert window.updatesEnabled()
    finally:
        apply_text_scale(1.0)
    qtbot.waitUntil(window.centralWidget().updatesEnabled)
