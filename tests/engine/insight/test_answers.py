from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Band
from svr_lab.engine.insight.answers import curve_on_grid, inputs_for, predict_rows, typed_table


def typed(result, *rows):
    return typed_table(result.fit.model.inputs, rows)


def notes(answer):
    column = answer.table.column("note")
    return [format_cell(column.heading, value) for value in column.values]


def test_an_extrapolation_is_marked_on_the_plot_and_in_the_table(noisy_sine):
    answer = predict_rows(noisy_sine, typed(noisy_sine, ["4,5"], ["12"]), 0.95)
    assert notes(answer) == ["", "Extrapolation: “x” is outside the fitted range (0 to 9)."]
    layers = {layer.label: layer for layer in answer.figures[0].layers}
    assert layers["Prediction"].x.tolist() == [4.5]
    assert layers["Extrapolated"].x.tolist() == [12]
    assert "95% prediction interval" in layers
    assert not any(isinstance(layer, Band) for layer in layers.values())


def test_a_mistyped_cell_spoils_only_its_own_row(plane):
    answer = predict_rows(plane, typed(plane, ["0.5", "1", "0"], ["0.5", "one", ""]), None)
    first, second = answer.table.column("prediction").values
    assert first == pytest.approx(0.5, abs=0.01)
    assert np.isnan(second)
    assert "“x2”" in notes(answer)[1]
    assert "“x3”" in notes(answer)[1]
    assert "“one”" in answer.notes[0]


def test_a_cell_that_is_left_empty_is_filled(plane):
    answer = predict_rows(plane, typed(plane, ["0.5", "1", ""]), None)
    assert np.isfinite(answer.table.column("prediction").values).all()
    assert "“x3”, filled" in notes(answer)[0]


def test_the_rows_keep_their_names(noisy_sine):
    names = Column(Heading("sample", "category", levels=("A", "B")), np.array([0.0, 1.0]))
    values = [Column(Heading(name), np.array([-0.5, 7.0])) for name in ("x", "y", "other")]
    table = Table((names, *values), np.arange(1, 3))
    assert predict_rows(noisy_sine, table, None).table.names == ("sample", "x", "prediction", "note")
    assert inputs_for(noisy_sine, table, None).table.column("sample").values.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("fitted_values", "meant"), [([0.1, 1.5], 1.31), ([500, 900], 1310), ([1, 2000], np.nan)])
def test_a_comma_before_three_digits_is_settled_by_the_size_of_the_data(fitted_values, meant):
    table = typed_table([Heading("y")], [["1,310"]], np.array(fitted_values, float)[:, None])
    np.testing.assert_equal(table.columns[0].values, [meant])
    assert bool(table.notes) == np.isnan(meant)


def test_no_rows_give_an_empty_table(noisy_sine, plane):
    for result, level in ((noisy_sine, 0.95), (plane, None)):
        assert len(predict_rows(result, typed(result), level).table) == 0
    assert len(inputs_for(noisy_sine, typed_table([Heading("y")], []), 0.95).table) == 0


def test_a_prediction_that_overflows_is_left_empty(fitted):
    x = np.linspace(-1, 1, 20)
    cubic = fitted(x, x**3, kernel="poly", degree=3)
    answer = predict_rows(cubic, typed(cubic, ["1e200"]), None)
    assert np.isnan(answer.table.column("prediction").values[0])
    assert "too far" in notes(answer)[0]


def test_a_column_in_other_units_is_refused(fitted):
    samples = replace(Samples.of_arrays(np.arange(6.0), np.arange(6.0)), inputs=(Heading("T", unit="K"),))
    table = Table((Column(Heading("T", unit="°C"), np.ones(1)),), np.arange(1, 2))
    with pytest.raises(Refusal, match="in °C, but the model was fitted in K"):
        predict_rows(fitted(samples), table, None)


def test_an_input_named_like_an_output_is_told_apart(fitted):
    result = fitted(replace(Samples.of_arrays(np.arange(6.0), np.arange(6.0)), inputs=(Heading("prediction"),)))
    assert predict_rows(result, typed(result, ["1"]), None).table.names == ("prediction (data)", "prediction", "note")


def test_the_grid_gives_the_curve_and_its_slope(noisy_sine):
    table = curve_on_grid(noisy_sine, 1, 10, 10, 0.95).table
    assert table.names == ("x", "prediction", "lower", "upper", "slope", "note")
    x, curve, _, _, slope, note = (column.values for column in table.columns)
    assert x.tolist() == list(range(1, 11))
    assert curve[:8] == pytest.approx(np.sin(x[:8]), abs=0.05)
    assert slope[:8] == pytest.approx(np.cos(x[:8]), abs=0.1)
    assert np.flatnonzero(note).tolist() == [9]


def test_the_slope_is_drawn_finely_whatever_the_grid(noisy_sine):
    line = curve_on_grid(noisy_sine, 1, 8, 3, None).figures[1].layers[-1]
    x = np.linspace(1, 8, 50)
    assert np.interp(x, line.x, line.y) == pytest.approx(np.cos(x), abs=0.1)


@pytest.mark.parametrize("grid", [(2, 1, 10), (0, np.nan, 10), (0, 1, 1), (0, 1, 10**9), (-1e308, 1e308, 10)])
def test_a_bad_grid_is_refused(noisy_sine, grid):
    with pytest.raises(Refusal, match="grid"):
        curve_on_grid(noisy_sine, *grid, None)


def test_reading_backwards_gives_a_row_for_each_solution(noisy_sine):
    answer = inputs_for(noisy_sine, typed_table([Heading("y")], [["-0.5"], ["7"]]), 0.95)
    y, x, lower, upper, _ = (column.values for column in answer.table.columns)
    assert y.tolist() == [-0.5, -0.5, 7]
    assert x[:2] == pytest.approx([7 * np.pi / 6, 11 * np.pi / 6], abs=0.05)
    assert ((lower < x) & (x < upper)).tolist() == [True, True, False]
    assert answer.summary == "2 solutions for 2 measured values."
