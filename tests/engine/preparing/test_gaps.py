"""Fitting and predicting rows with empty cells."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.fit_figures import Shown, fit_figures
from svr_lab.engine.insight.prediction import predict_table
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.report.content import compose
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import adjusted_plan, auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from tests.engine.storage.made import fitted_project, gappy_dataset

NOISE = 0.3


def twenty_inputs(rows, seed):
    """Complete inputs, the same with a tenth of the cells empty, and the target."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 20))
    y = x[:, :5] @ [2, 1.5, 1, 1, 0.5] + NOISE * rng.normal(size=rows)
    return x, np.where(rng.random(x.shape) < 0.1, np.nan, x), y


@pytest.fixture(scope="module", params=["with gaps", "without"])
def result(request):
    complete, gappy, y = twenty_inputs(200, 0)
    fit = auto_fit(Samples.of_arrays(gappy if request.param == "with gaps" else complete, y), Settings())
    return Result(fit, Settings(), validate(fit, Settings()))


@pytest.fixture(scope="module")
def project():
    return fitted_project(gappy_dataset(60), validated=True)


def test_every_row_is_fitted_and_filled_ones_do_not_spoil_the_complete(result):
    complete, _, y = twenty_inputs(2000, 1)
    assert len(result.fit.samples) == 200
    assert result.fit.model.plan.noise.sigma == pytest.approx(NOISE, rel=0.35)
    assert root_mean_square(result.fit.model.predict(complete) - y) < 1.25 * NOISE


def test_intervals_hold_complete_rows_and_widen_to_hold_the_others(result):
    complete, gappy, y = twenty_inputs(3000, 1)
    widths = []
    for x, among in ((complete, slice(None)), (gappy, np.isnan(gappy[:, 0])), (gappy, slice(None))):
        lower, upper = interval(result, x[among], 0.95)
        # One table of 200 rows leaves its own coverage a few hundredths off, and fewer new rows add to that.
        assert np.mean((lower < y[among]) & (y[among] < upper)) == pytest.approx(
            0.95, abs=0.03 + 0.6 / len(lower) ** 0.5
        )
        widths.append(np.mean(upper - lower))
    assert widths[1] > 4 * widths[0]


def test_the_target_has_no_part_in_the_filling():
    _, x, y = twenty_inputs(40, 0)
    first, second = (auto_fit(Samples.of_arrays(x[:, :4], each), Settings()).model for each in (y, y[::-1]))
    assert np.array_equal(first.plan.preparation.filled(x[:, :4]), second.plan.preparation.filled(x[:, :4]))


def test_a_gap_that_tells_about_the_target_is_marked(project):
    model = project.result.fit.model
    row = np.array([[np.nan, 1.0, 1.7e9, 0]])
    assert model.plan.preparation.marked == (0,)
    assert model.predict(row) - model.predict(model.plan.preparation.filled(row)) == pytest.approx([3], abs=0.7)


def test_predictions_note_gaps_and_new_levels_but_need_some_input(project):
    rows = np.array([[0, np.nan, 1.7e9, 0], [0, 1, 1.7e9, np.nan], [0, 1, 1.7e9, 6], [0, 1, 1.7e9, 5], [np.nan] * 4])
    *numbers, kind = project.result.fit.samples.inputs
    headings = (*numbers, replace(kind, levels=(*kind.levels, "zinc")))
    found = predict_table(project.result, Table(tuple(map(Column, headings, rows.T)), np.arange(5)), 0.95)
    notes = [found.notes.heading.levels[int(code)] for code in found.notes.values]
    assert np.isfinite([found.values, *found.bounds]).all(axis=0).tolist() == [True] * 4 + [False]
    assert found.values[2] == pytest.approx(found.values[3])
    assert "“b”, filled from the other inputs" in notes[0]
    assert "“@kind”, taken as a level of its own" in notes[1]
    assert "“zinc” is a new level of “@kind”" in notes[2]
    assert "“7” is a new level" in notes[3]
    assert notes[4] == "No prediction: every input is empty."


def test_a_slider_refits_with_the_same_filling_and_weights(project):
    fit = project.result.fit
    again = fit_plan(fit.samples, adjusted_plan(fit, Settings()))
    assert again.fitted == pytest.approx(fit.fitted, abs=0.02)
    assert fit.model.predict(fit.samples.x) == pytest.approx(fit.fitted, abs=1e-6)


def test_plots_leave_out_only_the_rows_without_a_place_and_the_report_names_the_method(project):
    curve = fit_figures(project.result, project.dataset, Shown(1)).curve
    drawn = np.concatenate([layer.x for layer in curve.layers if getattr(layer, "rows", None) is not None])
    assert sorted(drawn) == sorted(project.result.fit.samples.known(1))
    text = " ".join(getattr(block, "text", "") for block in compose(project, project.result, "", Progress()).blocks)
    assert "imputed by their conditional means" in text
    assert "missingness indicator" in text


def test_only_rows_without_any_input_are_left_out():
    table = Table.of_numbers({"a": [1, np.nan, np.nan, 4], "b": [1, 2, np.nan, 3], "c": [np.nan] * 4, "y": range(4)})
    samples = Dataset(table, Roles("y", ("a", "b"))).samples()
    assert (samples.rows.tolist(), samples.notes) == ([1, 2, 4], ("1 row left out because every input is empty.",))
    assert Dataset(table, Roles("y", ("a",))).samples().rows.tolist() == [1, 4]
    with pytest.raises(Refusal, match="“c” is empty in every usable row"):
        Dataset(table, Roles("y", ("a", "c"))).samples()


def test_gaps_neither_hide_a_design_nor_make_one_up():
    rng = np.random.default_rng(0)

    def specimens(x):
        return with_specimens(
            Samples.of_arrays(np.where(rng.random(x.shape) < 0.08, np.nan, x), rng.random(len(x)))
        ).specimens

    replicates = specimens(rng.permutation(np.repeat(rng.normal(size=(30, 5)), 3, axis=0)))
    runs = specimens(np.column_stack([np.tile(np.arange(30) / 7, 6), np.repeat(rng.random(6), 30), np.ones(180)]))
    assert (replicates.kind, runs.kind) == ("replicates", "runs")
    assert (len(replicates), len(runs)) == pytest.approx((30, 6), abs=2)
    assert specimens(rng.normal(size=(300, 2))).are_rows
    assert specimens(rng.normal(size=(300, 6)).round(1)).are_rows
