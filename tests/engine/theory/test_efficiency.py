import math

import numpy as np
import pytest
from scipy import integrate, special

from svr_lab.engine.theory.efficiency import (
    analyse,
    efficiency,
    fit_optimum,
    implied_density,
    optimum,
    tube_condition,
    variance,
)
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec

GAUSSIAN = noise_model(NoiseSpec())


# Worked out from the definitions at 30 digits.
@pytest.mark.parametrize(
    ("name", "shape", "tau", "best", "nu"),
    [
        ("gaussian", None, 0.612003181, 0.809825961, 0.540535653),
        ("laplace", None, 0, 1, 1),
        ("polynomial", 1.5, 0.20930547, 0.880106696, 0.806692472),
        ("polynomial", 3, 1.11798528, 0.751571402, 0.290866631),
        ("polynomial", 4, 1.35830421, 0.726357234, 0.189829551),
        ("polynomial", 8, 1.63392543, 0.692588723, 0.074266988),
        ("student-t", 3, 0.204645817, 0.921552304, 0.746448065),
        ("student-t", 5, 0.332424362, 0.902177350, 0.685671073),
        ("logistic", None, 0.382152069, 8 / 9, 2 / 3),
    ],
)
def test_the_best_tube_for_1_norm_slack(name, shape, tau, best, nu):
    found = optimum(noise_model(NoiseSpec(name, shape)))
    assert (found.tau, found.efficiency, found.nu) == pytest.approx((tau, best, nu), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "shape", "tau", "digits", "best"),
    [
        ("gaussian", None, 0, 9, 1),
        ("laplace", None, 0, 9, 0.5),
        ("polynomial", 3, 0.61148, 5, 0.981469),
        ("polynomial", 4, 0.96629, 5, 0.965309),
        ("polynomial", 8, 1.4431, 4, 0.938511),
    ],
)
def test_the_best_tube_for_2_norm_slack(name, shape, tau, digits, best):
    found = optimum(noise_model(NoiseSpec(name, shape)), 2)
    assert (round(found.tau, digits), round(found.efficiency, 6)) == (tau, best)


def test_the_gaussian_curve_is_equation_11_with_the_factor_mended():
    taus = np.linspace(0, 6, 31)
    expected = 1 / (math.pi / 2 * np.exp(taus**2) * special.erfc(taus / math.sqrt(2)))
    np.testing.assert_allclose(efficiency(GAUSSIAN, taus), expected, rtol=1e-10)


@pytest.mark.parametrize("p", [0.7, 1, 2, 5])
def test_the_polynomial_curve_is_equation_12_with_the_factor_mended(p):
    ratio = 0.8 / math.sqrt(math.gamma(1 / p) / math.gamma(3 / p))
    rest = integrate.quad(lambda x: math.exp(-(x**p)), ratio, np.inf)[0]
    expected = 1 / (p * rest * math.exp(2 * ratio**p) * math.gamma(2 - 1 / p))
    assert efficiency(noise_model(NoiseSpec("polynomial", p)), 0.8) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("slack", [1, 2])
def test_uniform_noise_has_no_efficiency_and_a_fit_keeps_a_tenth_outside(slack):
    uniform = noise_model(NoiseSpec("uniform"))
    best = optimum(uniform, slack)
    assert (best.tau, best.efficiency, best.variance, best.nu) == (math.sqrt(3), None, 0, 0)
    assert fit_optimum(uniform, slack).tau == pytest.approx(0.9 * math.sqrt(3))
    assert variance(uniform, 0.0, slack) == pytest.approx(3 if slack == 1 else 1)


def test_the_cap_changes_only_tubes_that_leave_too_few_outside():
    assert fit_optimum(GAUSSIAN) == optimum(GAUSSIAN)
    assert fit_optimum(noise_model(NoiseSpec("polynomial", 8))).nu == pytest.approx(0.1)


@pytest.mark.parametrize("p", [0.6, 1, 1.2, 2, 6])
def test_the_condition_says_whether_a_tube_helps(p):
    noise = noise_model(NoiseSpec("polynomial", p))
    assert (tube_condition(noise) > 0) == (optimum(noise).tau > 0) == (p > 1)


@pytest.mark.parametrize("slack", [1, 2])
def test_a_tube_that_holds_all_the_noise_has_efficiency_zero(slack):
    assert analyse(GAUSSIAN, 1e6, slack).efficiency == 0


@pytest.mark.parametrize("slack", [1, 2])
def test_the_implied_density_has_area_one(slack):
    xi = np.linspace(-40, 40, 160_001)
    assert np.trapezoid(implied_density(xi, 0.7, slack), xi) == pytest.approx(1)
