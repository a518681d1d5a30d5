import threading
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import with_derived
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import automatic
from svr_lab.gui.window.pages import PAGES
from tests.gui.driving import (
    assert_nothing_stale,
    choose,
    click,
    double_click,
    drag,
    place,
    settle,
    type_into,
    wait_until,
)


def plan_of(window):
    return window.document.result.fit.model.plan


def test_it_opens_on_the_papers_example_fitted(window):
    assert "SVR Lab" in window.windowTitle()
    labels = {layer.label for layer in window.fit_view.curve.figure.layers}
    assert {"Fit", "ε-tube", "True function", "Slack ξ", "Support vector outside"} <= labels
    assert window.status_bar.summary.text().startswith("100 rows")
    assert 0.15 < window.document.result.validation.rmse < 0.28
    assert_nothing_stale(window)


def test_the_window_ends_on_the_command_lines_fit(window):
    type_into(window.fit_panel.numbers["epsilon"].field, "0,25")
    settle(window)
    direct = automatic.auto_fit(window.document.dataset.samples(), Settings(epsilon=0.25))
    np.testing.assert_array_equal(window.document.result.fit.fitted, direct.fitted)


@pytest.mark.parametrize(
    ("kernel", "field", "text"),
    [
        ("rbf", "epsilon", "0.3"),
        ("rbf", "C", "0.1"),
        ("matern32", "gamma", "40"),
        ("poly", "degree", "6"),
        ("poly", "coef0", "0"),
        ("spline", "knots", "4"),
    ],
)
def test_each_number_reaches_its_own_setting(window, kernel, field, text):
    choose(window.fit_panel.kernel, kernel)
    settle(window)
    before = window.document.result.fit.fitted
    type_into(window.fit_panel.numbers[field].field, text)
    settle(window)
    plan = plan_of(window)
    assert window.document.settings == Settings(kernel=kernel, **{field: float(text)})
    assert plan.kernel.name == kernel
    assert getattr(plan if hasattr(plan, field) else plan.kernel, field) == float(text)
    assert np.abs(window.document.result.fit.fitted - before).max() > 1e-3


def test_each_choice_reaches_its_own_setting(window):
    panel = window.fit_panel
    choose(panel.loss, 2)
    settle(window)
    assert plan_of(window).slack == 2
    choose(panel.loss, "nu")
    type_into(panel.numbers["nu"].field, "0.2")
    settle(window)
    fit = window.document.result.fit
    assert fit.outside.mean() <= 0.2 <= fit.support.mean()
    choose(panel.solver, "qp")
    panel.scale.click()
    settle(window)
    assert window.document.result.fit.solver == "qp"
    assert plan_of(window).target.gain == 1
    panel.all_auto.click()
    assert window.document.settings == Settings()


def test_each_generator_control_reaches_the_data(window):
    generator = window.data_panel.generator
    choose(generator.function, "sine")
    choose(generator.noise.choice, "laplace")
    for field, text in {"sigma": "0.05", "outliers": "0.1", "rows": "60", "seed": "7"}.items():
        type_into(generator.numbers[field].field, text)
    settle(window)
    wanted = Recipe("sine", replace(Recipe().noise, name="laplace"), 0.05, 0.1, 60, 7)
    np.testing.assert_array_equal(window.document.result.fit.samples.y, generate(wanted).samples().y)


@pytest.mark.parametrize(("field", "text", "cause"), [("epsilon", "-1", "ε"), ("C", "-2", "C"), ("C", "abc", "abc")])
def test_a_bad_number_is_named_and_changes_nothing(window, field, text, cause):
    before = window.document.result
    type_into(window.fit_panel.numbers[field].field, text)
    settle(window)
    assert cause in window.fit_panel.message.text()
    assert window.document.result is before
    assert float(window.fit_panel.numbers[field].field.text()) > 0


def test_a_table_too_large_for_the_qp_leaves_the_work_as_it_was(window):
    fixed = Settings(kernel="rbf", gamma=3, C=1, epsilon=0.1)
    window.document.open(Project(generate(Recipe(rows=30_000)), fixed))
    settle(window)
    before = window.document.result
    choose(window.fit_panel.solver, "qp")
    settle(window)
    assert "QP" in window.message.text()
    assert window.document.result is before
    assert window.fit_panel.solver.value() == "auto"


def test_dragging_the_tubes_edge_sets_epsilon_in_one_undo_step(window):
    plot, before = window.fit_view.curve, window.document.result
    _, middle, upper = (edge[0] for edge in before.fit.model.tube(np.zeros((1, 1))))
    drag(plot.canvas.viewport(), place(plot, 0, upper), place(plot, 0, middle + 0.3), steps=1)
    settle(window)
    assert plan_of(window).epsilon == pytest.approx(0.3, abs=0.02)
    window.document.undo()
    assert window.document.result is before
    assert window.document.history.undo_label is None


def test_points_are_added_moved_and_removed_and_all_of_it_is_undone(window):
    document, plot = window.document, window.fit_view.curve
    original = document.dataset
    window.fit_view.edit_points.click()
    settle(window)

    def last_point():
        samples = document.result.fit.samples
        return samples.x[-1, 0], samples.y[-1]

    click(plot, place(plot, 0.7, 1.0))
    settle(window)
    assert last_point() == pytest.approx((0.7, 1.0), abs=0.02)
    drag(plot.canvas.viewport(), place(plot, *last_point()), place(plot, -0.7, 0.9))
    settle(window)
    assert last_point() == pytest.approx((-0.7, 0.9), abs=0.02)
    moved = document.dataset
    double_click(plot, place(plot, *last_point()))
    settle(window)
    assert len(document.result.fit.samples) == 100

    for _ in range(3):
        document.undo()
    assert document.dataset is original
    document.redo()
    document.redo()
    settle(window)
    assert document.dataset is moved
    assert_nothing_stale(window)


def test_a_dragged_box_selects_rows_which_can_be_left_out_and_brought_back(window):
    document, plot = window.document, window.fit_view.curve
    samples = document.dataset.samples()
    drag(plot.canvas.viewport(), place(plot, -0.35, 1.2), place(plot, 0.35, 0.7))
    assert set(samples.rows[samples.y > 0.72]) - set(samples.rows[abs(samples.x[:, 0]) > 0.33]) <= set(
        document.selection
    )
    assert 5 < len(document.selection) < 30
    window.fit_view.leave_out.click()
    settle(window)
    assert not np.isin(document.selection, document.result.fit.samples.rows).any()
    window.fit_view.bring_back.click()
    settle(window)
    assert len(document.result.fit.samples) == 100


def test_a_tube_that_holds_everything_offers_a_smaller_epsilon(window):
    table = Table.of_numbers({"x": np.arange(1.0, 6), "y": 1 + np.arange(1, 6) / 100})
    window.document.open(Project(Dataset(table, Roles("y", ("x",))), Settings(epsilon=0.1)))
    settle(window)
    assert "holds all the data" in window.fit_view.message.text()
    window.fit_view.message.action_button.click()
    settle(window)
    np.testing.assert_allclose(window.document.result.fit.fitted, table.column("y").values, atol=1e-3)


@pytest.fixture
def held_search(window, monkeypatch):
    """The next search waits, after its first fit, until it is let go."""
    real, started, release = automatic.auto_fit, threading.Event(), threading.Event()

    def held(samples, settings, progress, on_fit):
        monkeypatch.setattr(automatic, "auto_fit", real)
        fit = real(samples, settings)
        on_fit(fit)
        started.set()
        release.wait()
        on_fit(fit)
        progress.check()
        return fit

    monkeypatch.setattr(automatic, "auto_fit", held)
    window.document.open(Project(generate(Recipe(rows=50))))
    wait_until(lambda: started.is_set() and window.document.result is not None)
    yield release
    release.set()


def test_new_data_during_a_fit_never_shows_the_old_result(window, held_search):
    shown = []
    window.document.open(Project(generate(Recipe(rows=70))))
    window.document.result_changed.connect(lambda: shown.append(len(window.document.result.fit.samples)))
    assert window.fit_view.residuals.figure is None
    held_search.set()
    settle(window)
    assert set(shown) == {70}
    assert_nothing_stale(window)


def test_stop_keeps_the_best_so_far_and_can_be_resumed(window, held_search):
    window.fit_panel.stop.click()
    held_search.set()
    settle(window)
    assert window.document.result.validation is None
    assert window.message.text().startswith("Stopped")
    window.message.action_button.click()
    settle(window)
    assert window.document.result.validation is not None


def test_every_tab_fits_the_smallest_screen_and_names_its_controls(window):
    from PySide6.QtWidgets import QAbstractSlider, QComboBox, QLineEdit, QPushButton, QScrollBar

    for page in PAGES:
        view = window.show_page(page.title)
        settle(window)
        assert view.minimumSizeHint().width() <= view.width(), page.title
        assert view.minimumSizeHint().height() <= view.height(), page.title
        for kind in (QComboBox, QLineEdit, QPushButton, QAbstractSlider):
            for control in window.findChildren(kind):
                if control.isVisible() and not isinstance(control, QScrollBar):
                    assert control.accessibleName(), (page.title, control)
                    assert control.toolTip() or control.parentWidget().toolTip(), control.accessibleName()


def test_tabs_that_are_built_ahead_leave_the_fit_on_show_and_start_no_experiment(window):
    window.pages.build_ahead()
    wait_until(lambda: window.pages.all_built)
    settle(window)
    assert window.fit_view.isVisible()
    assert window.pages.view("Experiments").outcome is None
    lessons = window.show_page("Lessons")
    settle(window)
    assert lessons.text.verticalScrollBar().value() == 0


def test_stop_leaves_no_fit_of_earlier_settings_on_show(window):
    window.document.change_settings(C=0.5)
    window.document.change_settings(epsilon=0.3)  # waits behind the first refit, which is discarded
    window.status_bar.activity.stop_button.click()
    settle(window)
    assert window.document.result is None
    assert window.message.text().startswith("Stopped")
    assert_nothing_stale(window)


def test_a_point_can_be_added_where_the_weights_come_from_a_formula(window):
    x = np.linspace(1, 5, 20)
    table = with_derived(Table.of_numbers({"x": x, "sd": x / 10, "y": np.sin(x)}), "w", "1 / (sd * x)")
    window.document.open(Project(Dataset(table, Roles("y", ("x",), weights="w"))))
    window.fit_view.edit_points.click()
    settle(window)
    click(window.fit_view.curve, place(window.fit_view.curve, 5, 0.5))
    settle(window)
    assert window.document.result.fit.samples.weights[20] == pytest.approx(1 / (0.5 * 5), rel=0.02)
