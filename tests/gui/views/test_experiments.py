import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.data.recipe import Recipe
from engine.experiments.figure1 import figure1
from engine.experiments.setup import Setup
from engine.experiments.trials import Runner
from engine.theory.noise_spec import NoiseSpec
from gui import jobs
from gui.views.experiments import ExperimentsView


@pytest.fixture
def view(qtbot):
    view = ExperimentsView(None)
    qtbot.addWidget(view)
    view.show()
    finish(qtbot)
    yield view
    jobs.shut_down()


def finish(qtbot):
    qtbot.waitUntil(jobs.idle, timeout=120_000)


def choose(choice, value):
    choice.set_value(value)
    choice.activated.emit(choice.currentIndex())


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_it_opens_on_the_papers_figure_and_exports_its_numbers(qtbot, view, tmp_path):
    assert all(plot.figure for plot in view.plots) and "the paper reports 0.18" in view.findings.text()
    view.export(tmp_path / "a.csv")
    finish(qtbot)
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(table["l1"], figure1(Setup(), Runner()).columns["l1"])


def test_every_control_reaches_the_run_and_reset_goes_back(qtbot, view):
    form, papers = view.form, view.form.value()
    for choice, value in (
        (form.function, "sine"),
        (form.noise.choice, "laplace"),
        (form.kernel, "poly"),
        (form.slack, 2),
    ):
        choose(choice, value)
    for name, text in {"sigma": "0,5", "rows": "30", "trials": "3", "seed": "9", "gamma": "2", "degree": "4"}.items():
        enter(qtbot, getattr(form, name), text)
    assert "settings have changed" in view.findings.text()
    view.run_button.click()
    finish(qtbot)
    assert view.outcome.setup == Setup(Recipe("sine", NoiseSpec("laplace"), 0.5, 0, 30, 9), "poly", 2, 4, 100, 2, 3)
    view.reset_button.click()
    assert form.value() == papers


def test_curves_fill_in_and_stop_keeps_them(qtbot, view):
    enter(qtbot, view.form.trials, "10000")
    view.run_button.click()
    qtbot.waitUntil(lambda: view.outcome.setup.trials == 10_000, timeout=30_000)
    view.activity.stop()
    finish(qtbot)
    assert 0 < view.outcome.trials < 10_000 and "of 10,000 trials" in view.findings.text()


def test_a_refusal_keeps_the_last_outcome(qtbot, view):
    before = view.outcome
    enter(qtbot, view.form.rows, "1")
    view.run_button.click()
    finish(qtbot)
    assert "rows" in view.message.text() and view.outcome is before


def test_each_experiment_keeps_its_own_outcome_and_sizes(qtbot, view):
    first = view.outcome
    choose(view.choice, "location")
    finish(qtbot)
    assert (view.outcome.trials, view.outcome.setup.recipe.rows) == (20_000, 1001)
    assert "Cramér–Rao bound" in [layer.label for layer in view.plots[0].figure.layers]
    choose(view.choice, "figure1")
    assert view.outcome is first and view.form.value() == first.setup
