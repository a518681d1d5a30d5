import numpy as np
import pytest

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.experiments.figure1 import figure1
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui import jobs
from svr_lab.gui.views.experiments import ExperimentsView
from tests.gui.driving import choose, choose_file, type_into, wait_until


@pytest.fixture
def view(qtbot):
    view = ExperimentsView(None)
    qtbot.addWidget(view)
    view.show()
    wait_until(jobs.idle)
    yield view
    jobs.shut_down()


def test_it_opens_on_the_papers_figure_and_exports_its_numbers(view, tmp_path):
    assert all(plot.figure for plot in view.plots) and "the paper reports 0.18" in view.findings.text()
    view.export_button.click()
    choose_file(view, tmp_path / "a.csv")
    wait_until(jobs.idle)
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(table["l1"], figure1(Setup(), Runner()).columns["l1"])


def test_every_control_reaches_the_run_and_reset_goes_back(view):
    form, papers = view.form, view.form.value()
    for choice, value in (
        (form.function, "sine"),
        (form.noise.choice, "laplace"),
        (form.kernel, "poly"),
        (form.slack, 2),
    ):
        choose(choice, value)
    for name, text in {"sigma": "0,5", "rows": "30", "trials": "3", "seed": "9", "gamma": "2", "degree": "4"}.items():
        type_into(getattr(form, name), text)
    assert "settings have changed" in view.findings.text()
    view.run_button.click()
    wait_until(jobs.idle)
    assert view.outcome.setup == Setup(Recipe("sine", NoiseSpec("laplace"), 0.5, 0, 30, 9), "poly", 2, 4, 100, 2, 3)
    view.reset_button.click()
    assert form.value() == papers


def test_curves_fill_in_and_stop_keeps_them(view):
    type_into(view.form.trials, "10000")
    view.run_button.click()
    wait_until(lambda: view.outcome.setup.trials == 10_000)
    view.activity.stop()
    wait_until(jobs.idle)
    assert 0 < view.outcome.trials < 10_000 and "of 10,000 trials" in view.findings.text()


def test_a_refusal_keeps_the_last_outcome(view):
    before = view.outcome
    type_into(view.form.rows, "1")
    view.run_button.click()
    wait_until(jobs.idle)
    assert "rows" in view.message.text() and view.outcome is before


def test_each_experiment_keeps_its_own_outcome_and_sizes(view):
    first = view.outcome
    choose(view.choice, "location")
    wait_until(jobs.idle)
    assert (view.outcome.trials, view.outcome.setup.recipe.rows) == (20_000, 1001)
    assert "Cramér–Rao bound" in [layer.label for layer in view.plots[0].figure.layers]
    choose(view.choice, "figure1")
    assert view.outcome is first and view.form.value() == first.setup
