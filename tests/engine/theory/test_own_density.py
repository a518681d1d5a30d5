import numpy as np
import pytest

from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.efficiency import optimum, tube_condition
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.theory.own_density import estimated_formula, typed_noise


@pytest.mark.parametrize(
    ("formula", "spec"),
    [
        ("7 * exp(-(1000*x)^2)", NoiseSpec("gaussian")),
        ("exp(-abs(x)/5e4)", NoiseSpec("laplace")),
        ("exp(x) / (1 + exp(x))^2", NoiseSpec("logistic")),
        ("(1 + x^2)^-2", NoiseSpec("student-t", 3)),
        ("exp(-x^4)", NoiseSpec("polynomial", 4)),
        ("abs(x) < 2", NoiseSpec("uniform")),
    ],
)
@pytest.mark.parametrize("slack", [1, 2])
def test_a_typed_density_of_any_size_agrees_with_the_named_one(formula, spec, slack):
    typed, named = typed_noise(formula), noise_model(spec)
    found, expected = optimum(typed, slack), optimum(named, slack)
    assert (found.tau, found.efficiency) == pytest.approx((expected.tau, expected.efficiency), abs=1e-6)
    assert tube_condition(typed) == pytest.approx(tube_condition(named), abs=1e-4)


@pytest.mark.parametrize("formula", ["max(1 - abs(x), 0)", "exp(-x^2) * (1 + (abs(x) < 1))"])
def test_a_hard_zero_or_a_jump_has_no_finite_information(formula):
    assert typed_noise(formula).fisher is None


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("cos(x)", "negative at x = 1.57"),
        ("exp(-(x - 1)^2)", "symmetric"),
        ("1", "area under it is infinite"),
        ("exp(x^2)", "area under it is infinite"),
        ("1 / (1 + abs(x))", "area under it is infinite"),
        ("1 / (1 + x^2)", "variance is infinite"),
        ("0 * x", "zero everywhere"),
        ("x^2 <= 0", "zero everywhere"),
        ("1 / abs(x)", "no finite value at x = 0"),
        ("sqrt(x) * exp(-x^2)", "no finite value at x = -"),
        ("sqrt(2 - x^2)", "no finite value at x = 1.4"),
    ],
)
def test_a_formula_that_is_no_density_is_told_why(formula, cause):
    with pytest.raises(Refusal, match=cause):
        typed_noise(formula)


@pytest.mark.parametrize("name", ["gaussian", "laplace", "polynomial", "student-t", "mixture", "uniform"])
def test_an_estimate_from_residuals_leads_to_a_nearly_best_tube(name):
    noise = noise_model(NoiseSpec(name))
    estimate = typed_noise(estimated_formula(1e4 * noise.sample(np.random.default_rng(0), 8_000)))
    assert optimum(estimate).tau == pytest.approx(optimum(noise).tau, abs=0.3 if name == "uniform" else 0.2)


@pytest.mark.parametrize(("residuals", "cause"), [(np.ones(5), "at least 20"), (np.zeros(50), "are zero")])
def test_residuals_without_a_density_are_refused(residuals, cause):
    with pytest.raises(Refusal, match=cause):
        estimated_formula(residuals)
