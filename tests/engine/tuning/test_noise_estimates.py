import numpy as np
import pytest

from svr_lab.engine.noise.heteroscedastic import fit_log_size
from svr_lab.engine.noise.shape import SHAPES, noise_shape
from svr_lab.engine.noise.wild_values import beyond_gap
from svr_lab.engine.theory.noise import noise_model
from tests.engine.tuning.made import inputs


@pytest.mark.parametrize("spec", SHAPES, ids=str)
def test_each_shape_is_recognised_with_its_size(spec):
    found = noise_shape(2.5 * noise_model(spec).sample(np.random.default_rng(0), 5000))
    assert found.spec == spec
    assert found.size == pytest.approx(2.5, rel=0.08)


def test_outliers_change_neither_shape_nor_size():
    residuals = np.random.default_rng(0).normal(size=500)
    residuals[:25] = np.linspace(10, 50, 25)
    found = noise_shape(residuals)
    assert found.spec.name == "gaussian"
    assert found.size == pytest.approx(1, rel=0.08)
    assert found.outliers[:25].all()
    assert found.outliers.sum() <= 28


def test_even_noise_is_seldom_called_varying():
    rng = np.random.default_rng(0)
    assert sum(fit_log_size(inputs(200, 2, seed), rng.normal(size=200), 5) is not None for seed in range(50)) <= 1


def test_the_size_of_varying_noise_is_recovered():
    x = inputs(1500)
    spread = fit_log_size(x, np.exp(x[:, 0]) * np.random.default_rng(0).normal(size=1500), 5)
    assert np.abs(spread.log_ratio(x) - x[:, 0] + x.mean()).mean() < 0.08


@pytest.mark.parametrize(
    "values",
    [np.exp(3 * np.random.default_rng(0).normal(size=200)), np.repeat(10.0 ** np.arange(6), 4), np.eye(30)[0]],
    ids=["long tail", "decades", "rare level"],
)
def test_ordinary_large_values_are_not_wild(values):
    assert not beyond_gap(values).any()
