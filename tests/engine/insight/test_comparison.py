from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.insight.comparison import (
    COLUMNS,
    comparison_caption,
    comparison_figure,
    comparison_row,
)
from svr_lab.engine.tuning.changing import settings_for_target


def curves(figure):
    return {layer.label: layer.y for layer in figure.layers if layer.label}


def test_a_row_has_a_cell_for_each_column(noisy_sine, plane):
    validated, plain = (dict(zip(COLUMNS, comparison_row(result), strict=True)) for result in (noisy_sine, plane))
    assert float(validated["CV RMSE"]) == pytest.approx(noisy_sine.validation.rmse, rel=1e-3)
    assert (plain["CV RMSE"], plain["γ"], plain["Kernel"], plain["Rows"]) == ("–", "–", "Linear", "150")


def test_inputs_are_matched_by_name(fitted, plane):
    samples = plane.fit.samples
    swapped = replace(samples, inputs=samples.inputs[1::-1], x=samples.x[:, 1::-1])
    drawn = curves(comparison_figure(plane, [replace(fitted(swapped, kernel="linear"), name="Swapped")], 1))
    assert drawn["Swapped"] == pytest.approx(drawn["Current fit"], abs=0.02)


def test_categories_are_matched_by_name(fitted):
    def by_colour(levels):
        codes = np.arange(12.0) % 2
        y = np.array([{"red": 1.0, "blue": 5.0}[levels[int(code)]] for code in codes])
        return fitted(replace(Samples.of_arrays(codes, y), inputs=(Heading("colour", "category", levels=levels),)))

    drawn = curves(comparison_figure(by_colour(("red", "blue")), [replace(by_colour(("blue", "red")), name="Old")]))
    assert drawn["Old"] == pytest.approx([1, 5], abs=0.05)


def test_a_fit_without_that_input_is_named_and_not_drawn(noisy_sine, plane):
    pinned = [replace(plane, name="Plane")]
    assert list(curves(comparison_figure(noisy_sine, pinned))) == ["Current fit"]
    assert "“Plane”" in comparison_caption(noisy_sine, pinned)


def test_an_epsilon_is_restored_only_to_its_own_target(plane):
    result = replace(plane, settings=replace(plane.settings, epsilon=0.5))
    table = Table.of_numbers({"y": np.zeros(2), "z": np.zeros(2)})
    assert settings_for_target(result.settings, result.fit.samples, Dataset(table, Roles("y", ("z",)))).epsilon == 0.5
    assert (
        settings_for_target(result.settings, result.fit.samples, Dataset(table, Roles("z", ("y",)))) == plane.settings
    )
