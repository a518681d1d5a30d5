import math

import numpy as np
import pytest
from scipy import integrate, stats

from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise import SHAPES, noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.theory.quadrature import fisher_information

PEERS = [
    (NoiseSpec("gaussian"), stats.norm()),
    (NoiseSpec("laplace"), stats.laplace()),
    (NoiseSpec("logistic"), stats.logistic()),
    (NoiseSpec("uniform"), stats.uniform(-1, 2)),
    (NoiseSpec("polynomial", 0.4), stats.gennorm(0.4)),
    (NoiseSpec("polynomial", 3), stats.gennorm(3)),
    (NoiseSpec("polynomial", 100), stats.gennorm(100)),
    (NoiseSpec("student-t", 2.1), stats.t(2.1)),
    (NoiseSpec("student-t", 5), stats.t(5)),
    (NoiseSpec("formula", formula="1/cosh(x)"), stats.hypsecant()),
    (NoiseSpec("formula", formula="max(5 - abs(x), 0)"), stats.triang(0.5, -1, 2)),
]


@pytest.mark.parametrize(("spec", "peer"), PEERS)
def test_density_tail_and_quantiles_agree_with_scipy(spec, peer):
    noise, sigma = noise_model(spec), peer.std()
    xi, levels = np.array([0, 0.013, 0.5, 1.7, 2.2, 9]), np.array([1e-4, 0.2, 0.5, 0.99])
    np.testing.assert_allclose(noise.density(-xi), sigma * peer.pdf(sigma * xi), atol=1e-8)
    np.testing.assert_allclose(noise.tail(xi), 2 * peer.sf(sigma * xi), atol=1e-8)
    np.testing.assert_allclose(noise.quantile(levels), peer.ppf(levels) / sigma, atol=1e-4)
    assert noise.squared_excess(0) == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("spec", [*(spec for spec, _ in PEERS), NoiseSpec("mixture", 0.2)])
def test_samples_follow_the_density(spec):
    noise = noise_model(spec)
    sample = noise.sample(np.random.default_rng(0), 20_000)
    assert stats.kstest(sample, lambda x: 0.5 + np.sign(x) * (1 - noise.tail(np.abs(x))) / 2).statistic < 0.016


@pytest.mark.parametrize("name", ["gaussian", "laplace", "polynomial", "student-t", "logistic"])
def test_each_closed_form_of_the_fisher_information_meets_its_definition(name):
    noise = noise_model(NoiseSpec(name))
    assert noise.fisher == pytest.approx(fisher_information(noise.log_profile), rel=1e-6)


def test_the_mixture_has_unit_variance_and_the_information_of_its_parts():
    noise = noise_model(NoiseSpec("mixture", 0.1))
    widths, shares = np.array([1, 3]) / math.sqrt(1.8), np.array([0.9, 0.1])

    def information(x):
        parts = shares * stats.norm.pdf(x, scale=widths)
        return (parts @ (x / widths**2)) ** 2 / parts.sum()

    assert noise.squared_excess(0) == pytest.approx(1)
    assert noise.fisher == pytest.approx(integrate.quad(information, -30, 30)[0])


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_out_of_range_is_refused_with_the_range(name):
    for shape in (0, math.nan, math.inf):
        with pytest.raises(Refusal, match=f"from {SHAPES[name].low:g} to"):
            noise_model(NoiseSpec(name, shape))


def test_an_unknown_name_is_refused():
    with pytest.raises(Refusal, match="cauchy"):
        noise_model(NoiseSpec("cauchy"))
