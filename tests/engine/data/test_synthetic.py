from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import FUNCTION_NAMES, draw, generate, true_function
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise import NOISE_NAMES
from svr_lab.engine.theory.noise_spec import NoiseSpec


def test_the_default_is_the_papers_example():
    samples = generate(Recipe(sigma=0)).samples()
    x = samples.x[:, 0]
    assert len(x) == 100 and -1 <= x.min() < -0.8 and 0.8 < x.max() <= 1
    np.testing.assert_allclose(samples.y, 0.9 * np.sin(10 * x) / (10 * x))


def test_friedmans_function_agrees_with_scikit_learn():
    x, y = make_friedman1(20, random_state=0)
    np.testing.assert_allclose(true_function(Recipe("friedman"))(x), y)


@pytest.mark.parametrize("name", NOISE_NAMES)
def test_sigma_is_the_standard_deviation_of_every_noise(name):
    recipe = Recipe(noise=NoiseSpec(name, formula="exp(-x^4)"), sigma=3, rows=100_000)
    x, y = draw(recipe)
    assert np.std(y - true_function(recipe)(x)) == pytest.approx(3, rel=0.03)


def test_every_function_gives_other_data_and_a_seed_repeats():
    recipes = [Recipe(name, formula="x^2") for name in FUNCTION_NAMES] + [Recipe(seed=1)]
    assert len({draw(recipe)[1].tobytes() for recipe in recipes * 2}) == len(recipes)


def test_outliers_move_their_share_of_rows_far_and_leave_the_rest():
    moved = np.abs(draw(Recipe(outliers=0.07))[1] - draw(Recipe())[1])
    assert np.count_nonzero(moved) == np.count_nonzero(moved >= 5 * 0.2) == 7


def test_a_typed_function_takes_as_many_inputs_as_it_names():
    samples = generate(Recipe("formula", sigma=0, formula="x1 * x3")).samples()
    assert [heading.name for heading in samples.inputs] == ["x1", "x2", "x3"]
    np.testing.assert_allclose(samples.y, samples.x[:, 0] * samples.x[:, 2])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rows": 1}, "rows"),
        ({"rows": 10**12}, "rows"),
        ({"sigma": -1}, "σ"),
        ({"sigma": float("nan")}, "σ"),
        ({"outliers": 0.9}, "outliers"),
        ({"seed": -1}, "seed"),
        ({"function": "wave"}, "wave"),
        ({"function": "formula", "formula": "log(x)"}, "undefined or too large at x = -"),
    ],
)
def test_a_bad_recipe_is_refused(changes, cause):
    with pytest.raises(Refusal, match=cause):
        generate(replace(Recipe(), **changes))
