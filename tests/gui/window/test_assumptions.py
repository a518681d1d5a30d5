import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import save_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui.resources import resource_path
from tests.engine.storage.made import spectra_dataset
from tests.gui.driving import choose, click, drag, place, settle, type_into


def opened(window, path):
    window.files.open(path)
    settle(window)
    window.fit_panel.assumptions.toggle.setChecked(True)
    return window.fit_panel.assumptions


@pytest.fixture
def standards(window):
    return opened(window, resource_path("samples", "standard-curve.csv"))


def test_auto_says_what_it_chose(window, standards):
    shown = [each.currentText() for each in (standards.specimens, standards.direction, standards.range.choice)]
    assert shown == ["Auto: 10 specimens", "Auto: rising", "Auto: never below 0"]
    assert window.fit_panel.kernel.currentText().startswith("Auto: S-curve")
    assert standards.summary.text().startswith("10 specimens · rising")
    assert "for new specimens" in window.fit_view.outcome.headline.text()
    assert not standards.input.isVisible()


def test_each_control_changes_the_fit_and_can_be_undone(window, standards):
    document = window.document
    for control, value in (
        (standards.specimens, "rows"),
        (standards.growth, False),
        (standards.direction, "no"),
        (standards.input_scale, True),
        (standards.range.choice, (-math.inf, math.inf)),
    ):
        choose(control, value)
        settle(window)
    fit = document.result.fit
    assert (len(fit.samples.specimens), fit.model.plan.monotone, fit.model.plan.noise.varies) == (30, (), False)
    assert fit.model.plan.inputs[0].knee
    assert fit.model.plan.range[0] == -math.inf
    for _ in range(5):
        document.undo()
    settle(window)
    assert document.settings == Settings()
    assert standards.direction.currentText() == "Auto: rising"


def test_limits_are_typed_emptied_and_put_back_when_refused(window, standards):
    document, (low, high) = window.document, standards.range.ends
    choose(standards.range.choice, "other")
    for field, text in ((low, "-1"), (high, "4,5"), (high, "-2"), (high, "-0.5")):
        type_into(field, text)
        settle(window)
    assert "outside the range" in window.message.text()
    assert (document.settings.range, high.text()) == ((-1, 4.5), "4.5")
    low.selectAll()
    QTest.keyClick(low, Qt.Key.Key_Delete)
    QTest.keyClick(low, Qt.Key.Key_Return)
    assert document.settings.range == (-math.inf, 4.5)


def test_with_several_inputs_each_has_its_own_and_they_go_with_it(window, table_file):
    document, controls = window.document, opened(window, table_file)
    choose(controls.input, "heat")
    choose(controls.direction, "up")
    choose(controls.input_scale, True)
    settle(window)
    assert document.result.fit.model.plan.monotone == ((1, 1),)
    assert controls.input.currentText() == "heat (rising, log)"
    choose(controls.input, "flow")
    assert controls.direction.currentText() == "Auto: either way"
    document.set_dataset(replace(document.dataset, roles=Roles("yield", ("flow",), errors="heat")), "Change")
    assert document.settings == Settings()
    assert not controls.growth.isVisible()


def test_points_are_picked_and_dragged_on_the_logarithmic_axis(window, standards):
    document, view = window.document, window.fit_view
    assert view.curve.figure_as_shown().x.log
    click(view.curve, place(view.curve, 0, 0.05))
    (row,) = document.selection
    assert row <= 3
    view.edit_points.click()
    settle(window)
    drag(view.curve.canvas.viewport(), place(view.curve, 0, 0.05), place(view.curve, 20, 1.0))
    settle(window)
    dose, reading = document.dataset.table.columns
    assert (dose.values[row - 1], reading.values[row - 1]) == pytest.approx((20, 1.0), rel=0.05)
    assert reading.censoring[row - 1] == -1
    view.curve.set_log("x", False)
    settle(window)
    assert not view.residuals.figure_as_shown().x.log


def test_lopsided_noise_is_not_called_gaussian_or_efficient(window):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 400)
    table = Table.of_numbers({"x": x, "y": np.sin(x) + 0.3 * rng.exponential(size=400)})
    window.document.open(Project(Dataset(table, Roles("y", ("x",)))))
    window.theory_switch.click()
    settle(window)
    panel = window.theory_panel
    assert panel.noise.choice.currentText() == "Auto: lopsided"
    assert panel.efficiency.figure is None
    assert "%" not in panel.caption.text()
    theory = window.show_page("Theory")
    for page in range(theory.count()):
        theory.setCurrentIndex(page)
        settle(window)
    assert "lopsided" in theory.pages["I, G and Q"].heading.text()


def test_a_spectrum_is_drawn_as_one_until_the_user_says_there_is_none(window, tmp_path):
    save_project(Project(spectra_dataset(24, channels=25)), tmp_path / "nir.svrlab")
    picker, view = opened(window, tmp_path / "nir.svrlab").spectrum, window.fit_view
    assert (picker.choice.currentText(), view.along.currentText()) == ("Auto: 25 channels", "Spectrum")
    assert view.curve.figure.x.label == "Wavelength (nm)"
    assert view.residuals.figure_as_shown().x.label == "Predicted y"
    choose(picker.choice, "range")
    choose(picker.ends[1], "1200 nm")
    settle(window)
    assert window.document.result.fit.model.plan.preparation.spectrum.channels == tuple(range(1, 12))
    choose(picker.choice, "none")
    settle(window)
    assert (view.along.count(), view.curve.figure.x.label) == (26, "1100 nm")
