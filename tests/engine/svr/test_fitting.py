from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Table
from svr_lab.engine.svr import fitting
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.formulation import dual_problem
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.solvers.reference import violation, wavy

RBF = Settings("rbf", gamma=0.5, C=3, epsilon=0.2, scale=False)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("inputs", [1, 3])
def test_a_polynomial_of_degree_nine_ends_with_a_checked_solution(inputs, scale):
    samples = Samples.of_arrays(*wavy(100, inputs, 0.5))
    fit = auto_fit(samples, Settings("poly", 1 / inputs, 9, 0.9, C=1000, epsilon=0.1, scale=scale))
    assert fit.violation <= 1e-3
    assert violation(dual_problem(samples, fit.model.plan), fit.beta) <= 1e-3
    assert fit.model.predict(samples.x) == pytest.approx(fit.fitted, abs=1e-3)


def test_a_row_of_weight_zero_is_left_out_and_the_others_keep_their_numbers():
    columns = {"x": np.arange(6.0), "y": np.array([1, 3, 500, 7, 9, 11.0]), "w": np.array([1, 1, 0, 1, 1, 1.0])}
    samples = Dataset(Table.of_numbers(columns), Roles("y", ("x",), weights="w")).samples()
    settings, kept = Settings("linear", C=100, epsilon=0.0), columns["w"] > 0
    fit = auto_fit(samples, settings)
    assert fit.samples.rows.tolist() == [1, 2, 4, 5, 6]
    assert fit.fitted == pytest.approx(
        auto_fit(Samples.of_arrays(columns["x"][kept], columns["y"][kept]), settings).fitted
    )
    assert fit.model.predict(np.array([[2.0]])) == pytest.approx([5])


@pytest.mark.parametrize("changes", [{}, {"slack": 2}, {"epsilon": None, "nu": 0.5}])
def test_weight_two_is_a_doubled_row(changes):
    (x, y), weights, settings = wavy(40, 2, 0.5), np.arange(40) % 2 + 1, replace(RBF, **changes)
    weighted = auto_fit(Samples.of_arrays(x, y, weights.astype(float)), settings)
    doubled = auto_fit(Samples.of_arrays(x.repeat(weights, axis=0), y.repeat(weights)), settings)
    assert weighted.fitted == pytest.approx(doubled.model.predict(x), abs=1e-6)
    assert np.abs(weighted.fitted - auto_fit(Samples.of_arrays(x, y), settings).fitted).max() > 0.01


def test_support_vectors_and_slacks_are_where_the_tube_says():
    fit = auto_fit(Samples.of_arrays(*wavy(150, 2, 0.4)), RBF)
    distance = np.abs(fit.residuals) - 0.2
    assert distance[~fit.support].max() < 0 < distance[fit.outside].min()
    assert distance[fit.on_tube] == pytest.approx(0, abs=1e-8)
    assert fit.xi - fit.xi_star == pytest.approx(np.sign(fit.residuals) * np.maximum(distance, 0), abs=1e-8)
    norm = fit.beta @ fit.model.plan.kernel.matrix(fit.samples.x, fit.samples.x) @ fit.beta
    assert fit.primal == pytest.approx(norm / 2 + 3 * (fit.xi + fit.xi_star).sum())
    assert fit.gap == pytest.approx(0, abs=1e-6)


def test_a_start_follows_its_rows_and_is_dropped_when_it_is_far(monkeypatch):
    samples = Samples.of_arrays(*wavy(60, 2))
    first, starts, solve = auto_fit(samples.take(np.arange(50)), RBF), [], fitting.solve
    monkeypatch.setattr(
        fitting, "solve", lambda *given, **named: (starts.append(named["start"]), solve(*given, **named))[1]
    )
    edited, plan = samples.take(np.arange(59, 9, -1)), replace(first.model.plan, C=6)
    assert fit_plan(edited, plan, first).fitted == pytest.approx(fit_plan(edited, plan).fitted, abs=1e-6)
    assert np.array_equal(starts[0], np.append(np.zeros(10), 2 * first.beta[:9:-1]))
    fit_plan(edited, replace(plan, C=3000), first)
    assert starts[-1] is None
