import numpy as np
import pytest

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.experiments.catalogue import EXPERIMENTS
from svr_lab.engine.experiments.estimates import lowest_point, mean_of
from svr_lab.engine.experiments.figure1 import figure1
from svr_lab.engine.experiments.figure2 import figure2
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.progress import Progress
from svr_lab.engine.theory.noise_spec import NoiseSpec
from tests.engine.experiments.reference import L1, L2, PLACES


def labels(outcome):
    return {layer.label for figure in outcome.figures for layer in figure.layers}


def test_figure_1_reproduces_the_reference_curves():
    outcome = figure1(Setup(trials=200), Runner())
    np.testing.assert_allclose(outcome.columns["l1"][PLACES], L1, rtol=0.08)
    np.testing.assert_allclose(outcome.columns["l2"][PLACES], L2, rtol=0.16)
    low, high = outcome.facts["best_epsilon_interval"]
    assert 0.07 < low < outcome.facts["best_epsilon"] < high < 0.19
    assert outcome.facts["fits"] == 200 * 16 * 13
    assert {"paper, 0.18", "paper, 0.6166"} <= labels(outcome)


def test_figure_2_is_a_line_through_the_origin():
    outcome = figure2(Setup(trials=60), Runner())
    assert 0.5 < outcome.facts["slope"] < 0.95
    assert np.corrcoef(outcome.columns["sigma"], outcome.columns["best_epsilon"])[0, 1] > 0.9


def test_the_best_epsilon_follows_the_noise_model_and_the_papers_marks_go():
    laplace, uniform = (
        figure1(Setup(Recipe(noise=NoiseSpec(name)), trials=40), Runner()) for name in ("laplace", "uniform")
    )
    assert laplace.facts["best_epsilon"] < 0.12 < 0.2 < uniform.facts["best_epsilon"]
    assert not any("paper" in label for label in labels(laplace))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_seed_gives_the_same_result_on_any_number_of_threads(name):
    def run(seed, threads):
        setup = Setup(Recipe(rows=30, seed=seed), trials=1200 if name == "location" else 5)
        outcome = EXPERIMENTS[name].run(setup, Runner(threads=threads))
        return np.concatenate([np.ravel(value) for value in (outcome.columns | outcome.facts).values()]).tobytes()

    assert run(0, 1) == run(0, 3) != run(1, 3)


def test_a_stop_keeps_the_trials_so_far():
    progress, updates = Progress(), []

    def stop(outcome):
        updates.append(outcome.trials)
        progress.stop()

    stopped = figure1(Setup(trials=5000), Runner(progress, stop))
    assert updates == [1] and stopped.trials < 20
    np.testing.assert_array_equal(stopped.columns["l1"], figure1(Setup(trials=stopped.trials), Runner()).columns["l1"])
    with pytest.raises(Stopped):
        figure1(Setup(), Runner(progress))


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        (Setup(trials=0), "trials"),
        (Setup(Recipe(rows=10**6)), "2,000 rows"),
        (Setup(Recipe(sigma=0)), "needs noise"),
        (Setup(kernel="rbf", gamma=-1), "γ"),
        (Setup(Recipe("friedman"), "spline"), "another kernel"),
        (Setup(kernel="poly", gamma=1e30, degree=20), "lower degree"),
    ],
)
def test_a_bad_setup_is_refused(setup, cause):
    with pytest.raises(Refusal, match=cause):
        figure1(setup, Runner())


def test_the_lowest_point_of_a_cubic_is_found_between_grid_points():
    grid = np.linspace(0, 1.5, 16)
    assert lowest_point(grid, (grid - 0.635) ** 2 * (grid + 2)) == pytest.approx(0.635)


@pytest.mark.parametrize("trials", [5, 25])
def test_the_bands_hold_the_true_mean_95_times_in_100(trials):
    found = mean_of(np.random.default_rng(0).normal(size=(trials, 20_000)))
    assert np.mean((found.low < 0) & (found.high > 0)) == pytest.approx(0.95, abs=0.01)
