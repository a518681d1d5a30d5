"""The figures and diagnostics of standard curves, limits, runs and lopsided noise."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.figures.extent import on_axis
from svr_lab.engine.figures.figure import Line, Points
from svr_lab.engine.insight import summary
from svr_lab.engine.insight.comparison import comparison_figure
from svr_lab.engine.insight.contour import contour_figure
from svr_lab.engine.insight.findings import shape_name
from svr_lab.engine.insight.fit_figures import Shown, fit_figures
from svr_lab.engine.insight.noise_figure import noise_figure
from svr_lab.engine.insight.residual_checks import agreement_figure, find_suspects, quantile_figure, residual_figure
from svr_lab.engine.insight.sweep_figures import epsilon_figure, map_figure
from svr_lab.engine.insight.sweeps import map_settings, sweep_epsilon
from svr_lab.engine.insight.tube import tube_of
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Matern52
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.tuning.automatic import auto_fit

WILD_ROW = 17


def drawn_rows(figure, *markers):
    layers = [each for each in figure.layers if isinstance(each, Points) and each.rows is not None]
    return sorted(row for each in layers if not markers or each.marker in markers for row in each.rows)


@pytest.fixture(scope="module")
def standards(fitted):
    """A blank and eight dilutions in triplicate. Both ends run into a limit, and one reading is wild."""
    x = np.repeat([0, *2.0 ** np.arange(8)], 3)
    y = x**2 / (x**2 + 100) + np.random.default_rng(0).normal(0, 0.005, len(x))
    y[WILD_ROW - 1] -= 0.4
    censoring = (y > 0.96).astype(np.int64) - (y < 0.1)
    return fitted(replace(Samples.of_arrays(x, y.clip(0.1, 0.96)), censoring=censoring), validated=True)


@pytest.fixture(scope="module")
def runs(fitted):
    rng = np.random.default_rng(0)
    heat, time = np.repeat(np.linspace(20, 60, 5), 20), np.tile(np.linspace(0, 3, 20), 5)
    y = 1 - np.exp(-time * heat / 40) + np.repeat(rng.normal(0, 0.04, 5), 20) + rng.normal(0, 0.005, 100)
    return fitted(np.column_stack([heat, time]), y, validated=True, monotone=(("x2", "up"),))


@pytest.fixture(scope="module")
def summed(standards):
    plan = replace(standards.fit.model.plan, kernel=Linear() + 0.01 * Matern52())
    return replace(standards, fit=fit_plan(standards.fit.samples, plan))


def test_limits_are_arrows_and_a_row_set_aside_is_marked(standards):
    samples, curve = standards.fit.samples, fit_figures(standards).curve
    assert drawn_rows(curve, "down") == samples.rows[samples.censoring < 0].tolist()
    assert drawn_rows(curve, "up") == samples.rows[samples.censoring > 0].tolist()
    assert drawn_rows(curve) == samples.rows.tolist()
    labelled = {layer.label: layer for layer in curve.layers}
    assert {"Below a limit", "Above a limit"} < labelled.keys()
    assert labelled["Set aside"].rows.tolist() == [WILD_ROW]


def test_a_dilution_series_is_drawn_finely_on_a_logarithmic_axis_with_its_blank(standards):
    figures = fit_figures(standards)
    positions = on_axis(figures.slice.x, figures.curve.x)
    assert figures.curve.x.log
    assert (figures.slice.x[0], figures.slice.beyond.any()) == (0, False)
    assert np.diff(positions).max() < np.ptp(positions) / 299
    assert residual_figure(standards, 0).x == comparison_figure(standards, []).x == figures.curve.x
    assert not fit_figures(standards, shown=Shown(log_x=False)).curve.x.log


def test_a_limit_that_is_kept_is_no_residual_and_no_suspect(standards):
    samples = standards.fit.samples
    kept = set(samples.rows[samples.censoring * (standards.fit.fitted - samples.y) > 0])
    assert len(kept) >= 9
    for figure in (fit_figures(standards).residuals, residual_figure(standards, 0)):
        assert set(drawn_rows(figure)) == set(samples.rows) - kept
    assert drawn_rows(quantile_figure(standards)) == samples.rows[samples.measured].tolist()
    suspects = find_suspects(standards)
    assert suspects.rows.tolist() == [WILD_ROW]
    assert "set 1 row aside" in suspects.summary


def test_whole_specimens_are_shown_held_out_but_rows_are_judged_against_the_fit(standards):
    figure = agreement_figure(standards)
    assert figure.title.endswith("held out")
    assert drawn_rows(figure) == list(range(4, 25))
    assert residual_figure(standards, 0).y.label == "Residual"


def test_the_ends_of_a_short_curve_are_marked_as_never_held_out(fitted):
    x = np.arange(12.0)
    figure = residual_figure(fitted(x, x + np.random.default_rng(0).normal(0, 0.2, 12), validated=True), 0)
    assert figure.y.label == "Held-out error"
    assert next(layer.rows.tolist() for layer in figure.layers if layer.label == "Never held out") == [1, 12]


def test_the_accuracy_says_what_was_held_out(standards, runs, noisy_sine, fitted):
    grouped = fitted(replace(noisy_sine.fit.samples, specimens=None, groups=np.arange(200.0) % 3), validated=True)
    for result, units in ((standards, "specimens"), (runs, "runs"), (noisy_sine, "rows"), (grouped, "groups")):
        assert summary.accuracy(result).startswith(f"On unseen {units} (")


def test_a_line_under_an_s_is_not_called_linear(standards, summed, plane):
    assert shape_name(standards.fit.model.plan).startswith("S-curve")
    assert shape_name(summed.fit.model.plan) == f"S-curve + {Matern52.label}"
    assert shape_name(plane.fit.model.plan) == "Linear"


@pytest.mark.parametrize("name", ["standards", "summed", "runs"])
def test_the_sweeps_score_every_setting_and_their_best_can_be_used(request, name):
    result = request.getfixturevalue(name)
    sweep, found = sweep_epsilon(result), map_settings(result)
    assert np.isfinite(sweep.errors).all()
    assert np.isfinite(found.errors).mean() > 0.9
    assert found.current < 0.3 * result.fit.samples.y.std()
    assert map_figure(found).layers
    chosen = found.settings_of(*found.best())
    assert auto_fit(result.fit.samples, chosen).model.plan.C == chosen.C


def test_the_contour_and_slice_of_runs_follow_the_model(runs):
    heatmap = contour_figure(runs.fit, 1, 0).layers[0]
    assert heatmap.values[0, -1] == pytest.approx(runs.fit.model.predict(np.array([[20.0, 3.0]]))[0])
    assert np.diff(fit_figures(runs, shown=Shown(1)).slice.middle).min() > -1e-3


def test_lopsided_noise_is_given_no_model_and_no_best_epsilon(fitted):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 400)
    result = fitted(x, np.sin(x) + 0.3 * rng.exponential(size=400))
    tube = tube_of(result, result.settings)
    assert tube.label == "lopsided"
    assert not any(isinstance(layer, Line) for layer in noise_figure(result, tube).layers)
    assert "lopsided" in quantile_figure(result).title
    assert not any("Theory" in layer.label for layer in epsilon_figure(sweep_epsilon(result)).layers)


def test_clean_standards_without_replicates_seldom_have_a_suspect(fitted):
    x, rng = np.array([0, 0.5, 1, 2, 5, 10, 20, 50]), np.random.default_rng(0)
    results = (fitted(x, x / (2 + x) + rng.normal(0, 0.01, len(x)), validated=True) for _ in range(12))
    assert sum(len(find_suspects(result).rows) > 0 for result in results) <= 1


@pytest.mark.parametrize("code", [-999, 9.9e37])
@pytest.mark.parametrize(("signal", "said"), [(1, "2 wild values. On the other rows R² is 0.9"), (0, "hardly better")])
def test_wild_values_do_not_make_a_good_fit_useless_or_excuse_a_useless_one(fitted, code, signal, said):
    x = np.linspace(0, 6, 200)  # among few rows, noise can pass for a little signal
    y = signal * np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 200)
    y[[11, 40]] = code
    (warning,) = summary.warnings(fitted(x, y, validated=True))
    assert said in warning
