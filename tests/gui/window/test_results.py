import numpy as np
import pytest

from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.report.content import compose
from tests.gui.driving import settle


@pytest.fixture
def measured(window, tmp_path):
    x = np.linspace(0, 6, 210)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 210) + 2 * (np.arange(210) == 16)
    np.savetxt(tmp_path / "wave.csv", np.c_[x, y], delimiter=",", header="dose,<b>signal</b>", comments="")
    window.files.open(tmp_path / "wave.csv")
    settle(window)
    return window.fit_view.outcome


def labels(window):
    return {layer.label for layer in window.fit_view.curve.figure.layers}


def test_generated_data_teaches(window):
    assert window.theory_panel.isVisible() and window.fit_panel.kernel.isVisible()
    assert "ε-tube" in labels(window) and not window.fit_view.outcome.isVisible()


def test_measured_data_leads_with_its_result_and_mends_a_wild_row(window, measured):
    assert measured.headline.text().startswith("Predicts <b>signal</b> for new rows")
    assert f"{window.document.result.validation.r2:.3f}" in measured.headline.text()
    assert "95% prediction interval" in labels(window)
    assert not labels(window) & {"ε-tube", "Support vector outside"}
    assert not (window.theory_panel.isVisible() or window.fit_panel.kernel.isVisible())
    assert "Left-out error" in window.explanation.evidence["Shape"].text()
    check = measured.checks[0]
    assert "Row 17 lies far" in check.text()
    check.action_button.click()
    assert window.document.selection.tolist() == [17]
    check.action_button.click()
    settle(window)
    assert window.document.dataset.left_out == {17} and not check.isVisible()


def test_the_theory_panel_remembers_its_state(window, open_window):
    window.theory_switch.click()
    assert not window.theory_panel.isVisible()
    assert not open_window().theory_panel.isVisible()


def test_rivals_take_one_click_are_reported_and_can_be_undone(window, measured):
    document = window.document
    fit = document.result.fit
    measured.rivals.click()
    settle(window)
    assert document.result.fit is fit and len(document.snapshot().result.rivals) == 4
    assert "straight line" in measured.against.text() or "Best of 5" in measured.against.text()
    assert "Four-parameter logistic" in repr(compose(document.project, document.result, "", Progress()).blocks)
    measured.scores.click()
    settle(window)
    assert window.pages.currentWidget().rivals.table.cells.rows == 5
    document.undo()
    assert not document.result.rivals and document.result.validation
    document.redo()
    assert document.result.rivals
