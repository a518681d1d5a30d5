import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.experiments.location import location, location_estimates
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.theory.efficiency import loss
from svr_lab.engine.theory.noise_spec import NoiseSpec


@pytest.mark.parametrize("rows", [2, 7, 64])
@pytest.mark.parametrize("slack", [1, 2])
def test_each_estimate_has_the_least_loss(slack, rows):
    samples, epsilons = np.sort(np.random.default_rng(0).standard_t(3, (4, rows))), np.array([0, 0.3, 1.1, 99])
    estimates = location_estimates(samples, epsilons, slack)
    for (index, column), estimate in np.ndenumerate(estimates):

        def total(centre, sample=samples[index], epsilon=epsilons[column]):
            return loss(sample - centre, epsilon, slack).sum()

        assert total(estimate) <= minimize_scalar(total, bounds=(-20, 20)).fun + 1e-9
    np.testing.assert_allclose(estimates[:, 0], (np.median if slack == 1 else np.mean)(samples, axis=1), atol=1e-7)
    np.testing.assert_allclose(estimates[:, -1], (samples[:, 0] + samples[:, -1]) / 2)


@pytest.mark.parametrize(("name", "slack"), [("gaussian", 1), ("student-t", 1), ("mixture", 1), ("polynomial", 2)])
def test_the_measured_efficiency_meets_the_theory(name, slack):
    outcome = location(Setup(Recipe(noise=NoiseSpec(name), rows=501), slack=slack, trials=15_000), Runner())
    np.testing.assert_allclose(outcome.columns["efficiency"], outcome.columns["theory"], atol=0.05)


def test_the_mean_and_the_median_have_their_known_efficiencies():
    facts = location(Setup(Recipe(rows=501), trials=15_000), Runner()).facts
    assert (facts["mean"], facts["median"]) == pytest.approx((1, 2 / np.pi), abs=0.04)


def test_laplace_noise_nears_its_limit_as_the_sample_grows():
    small, large = (
        location(Setup(Recipe(noise=NoiseSpec("laplace"), rows=rows), trials=15_000), Runner()).facts["median"]
        for rows in (101, 1001)
    )
    assert (small, large) == pytest.approx((0.85, 0.96), abs=0.04)


def test_uniform_noise_shows_its_variance_instead():
    columns = location(Setup(Recipe(noise=NoiseSpec("uniform"), rows=501), trials=5_000), Runner()).columns
    assert "efficiency" not in columns
    np.testing.assert_allclose(columns["variance"], 3 - np.sqrt(3) * columns["tau"], rtol=0.08, atol=0.02)
