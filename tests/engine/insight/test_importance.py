import numpy as np
import pytest

from svr_lab.engine.insight.importance import importance_figure, input_importance


def test_a_linear_effect_is_the_coefficient_times_the_spread(plane):
    expected = np.array([3, 1, 0]) * plane.fit.samples.x.std(axis=0)
    assert input_importance(plane.fit).effects == pytest.approx(expected, rel=0.05, abs=0.01)


def test_inputs_that_act_only_together_are_found(fitted):
    x = np.random.default_rng(0).uniform(-1, 1, (150, 3))
    effects = input_importance(fitted(x, x[:, 0] * x[:, 2]).fit).effects
    assert effects == pytest.approx([1 / 3, 0, 1 / 3], abs=0.05)


def test_the_most_important_input_is_drawn_on_top(plane):
    assert importance_figure(plane.fit, input_importance(plane.fit)).y.categories == ("x3", "x2", "x1")


def test_the_few_that_matter_are_found_among_hundreds(fitted):
    x = np.random.default_rng(0).normal(size=(500, 320))
    slopes = np.zeros(320)
    slopes[[7, 150, 319]] = 3, -2, 1
    importance = input_importance(fitted(x, x @ slopes, kernel="linear", C=10, epsilon=0.01).fit)
    assert importance.ranking()[:3] == [7, 150, 319]
    assert importance.effects == pytest.approx(np.abs(slopes), rel=0.25, abs=0.02)
