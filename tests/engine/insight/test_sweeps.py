import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVR

from svr_lab.engine.data.folds import split
from svr_lab.engine.errors import Stopped
from svr_lab.engine.insight import sweeps
from svr_lab.engine.insight.sweep_figures import map_figure
from svr_lab.engine.insight.sweeps import map_settings, sweep_epsilon, width_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.theory.noise_spec import NoiseSpec

X = np.linspace(0, 6, 60)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.1, 60)


@pytest.fixture(scope="module")
def unscaled(fitted):
    return fitted(X, Y, kernel="rbf", gamma=0.5, C=3, epsilon=0.05, scale=False, noise=NoiseSpec())


@pytest.fixture(scope="module")
def unscaled_map(unscaled):
    return map_settings(unscaled)


def libsvm_error(result, folds, **settings):
    model = SVR(**{"gamma": 0.5, "C": 3, "epsilon": 0.05, "tol": 1e-8, **settings})
    predicted = cross_val_predict(model, X[:, None], Y, cv=split(result.fit.samples, folds).splits())
    return np.sqrt(np.mean((predicted - Y) ** 2))


def test_the_error_along_epsilon_is_libsvms(unscaled):
    sweep = sweep_epsilon(unscaled)
    assert sweep.errors == pytest.approx([libsvm_error(unscaled, 5, epsilon=e) for e in sweep.epsilons], rel=0.01)
    assert sweep.current == 0.05
    assert sweep.theory == pytest.approx(0.612003 * unscaled.fit.model.plan.noise.sigma)


@pytest.mark.parametrize("cell", [(2, 6), (6, 3), (4, 4)])
def test_a_cell_of_the_map_is_libsvms_error_at_the_settings_that_it_gives(unscaled, unscaled_map, cell):
    settings = unscaled_map.settings_of(*cell)
    expected = libsvm_error(unscaled, 3, C=settings.C, gamma=settings.gamma)
    assert unscaled_map.errors[cell] == pytest.approx(expected, rel=0.01)
    assert unscaled_map.cell_at(1.3 * settings.C, 0.9 * width_of(settings.gamma)) == cell


def test_the_least_error_is_drawn_where_it_is_marked(unscaled_map):
    heatmap, own, least = map_figure(unscaled_map).layers
    row, column = np.unravel_index(heatmap.values.argmin(), heatmap.values.shape)
    assert (heatmap.x[column], heatmap.y[row]) == (least.x[0], least.y[0])
    assert (own.x[0], own.y[0]) == pytest.approx((3, 1))


def test_a_kernel_without_a_width_gives_a_curve_along_c(plane):
    found = map_settings(plane)
    assert found.errors.shape == (1, 9)
    assert found.settings_of(0, 2).gamma is None
    assert map_figure(found).title == "Error along C"


def test_a_large_table_is_sampled_and_says_so(unscaled, monkeypatch):
    monkeypatch.setattr(sweeps, "EPSILON_ROWS", 40)
    assert sweep_epsilon(unscaled).basis == "5 shuffled folds of 40 of the 60 rows"


def test_a_sentinel_value_does_not_drown_the_errors(fitted):
    sweep = sweep_epsilon(fitted(X, np.where(np.arange(60) == 30, 9999, Y)))
    assert sweep.errors.max() < 0.3
    assert "without 1 wild one" in sweep.basis


@pytest.mark.parametrize("sweep", [sweep_epsilon, map_settings])
def test_partial_results_are_shared_and_stop_ends_the_work(unscaled, sweep):
    progress, shared = Progress(), []
    with pytest.raises(Stopped):
        sweep(unscaled, progress, lambda partial: (shared.append(partial), progress.stop()))
    assert len(shared) == 1
    assert 0 < np.isfinite(shared[0].errors).mean() < 1
