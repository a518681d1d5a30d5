from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Table
from svr_lab.engine.insight.residual_checks import find_suspects, quantile_figure, residual_figure, rows_to_review

X = np.linspace(0, 6, 150)
NOISE = np.random.default_rng(0).normal(size=150)


@pytest.mark.parametrize("validated", [False, True])
def test_planted_outliers_are_listed_worst_first(fitted, validated):
    y = np.sin(X) + 0.05 * NOISE
    y[[20, 70, 110]] = [y[20] - 0.6, 9999, y[110] + 1.5]
    suspects = find_suspects(fitted(X, y, validated=validated))
    assert suspects.rows.tolist() == [71, 111, 21]
    assert suspects.expected == pytest.approx(np.sin(X[[70, 110, 20]]), abs=0.1)
    assert suspects.scores[2] < 0 < suspects.scores[1]


def test_clean_and_exact_data_have_no_suspects(fitted, noisy_sine):
    for result in (noisy_sine, fitted(X, X, validated=True), fitted(X, np.sin(X), validated=True), fitted(X, 0 * X)):
        assert find_suspects(result).rows.tolist() == []


def test_a_row_is_judged_by_its_own_error_bar(fitted):
    errors = np.where(np.arange(150) % 10 == 0, 1.0, 0.02)
    y = np.sin(X) + errors * NOISE
    y[75] += 0.3
    assert find_suspects(fitted(replace(Samples.of_arrays(X, y), errors=errors))).rows.tolist() == [76]


def test_rows_left_out_follow_the_suspects(fitted):
    table = Table.of_numbers({"x": X, "y": np.sin(X) + 0.05 * NOISE + 2 * np.isin(np.arange(150), [9, 99])})
    dataset = Dataset(table, Roles("y", ("x",)), frozenset({10}))
    listed = rows_to_review(fitted(dataset.samples()), dataset)
    assert listed.rows.tolist() == [100, 10]
    assert listed.expected[1] == pytest.approx(np.sin(X[9]), abs=0.1)
    assert np.isnan(listed.scores).tolist() == [False, True]


def test_noise_of_the_assumed_shape_lies_on_the_diagonal(noisy_sine):
    points = quantile_figure(noisy_sine).layers[0]
    middle = np.abs(points.x) < 1.5
    assert points.y[middle] == pytest.approx(points.x[middle], abs=0.3)
    assert sorted(points.rows) == list(range(1, 201))


def test_errors_are_held_out_once_the_fit_is_validated(noisy_sine):
    held_out, plain = residual_figure(noisy_sine, 0), residual_figure(replace(noisy_sine, validation=None), None)
    assert held_out.y.label == "Held-out error"
    assert held_out.layers[0].y == pytest.approx(noisy_sine.fit.samples.y - noisy_sine.validation.held_out)
    assert plain.y.label == "Residual"
    assert plain.layers[0].x == pytest.approx(noisy_sine.fit.fitted)
