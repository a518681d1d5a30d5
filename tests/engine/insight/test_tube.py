from dataclasses import replace

import numpy as np

from engine.data.recipe import Recipe
from engine.data.synthetic import generate
from engine.insight.tube import levelled_errors, tube_of
from engine.selection.automatic import auto_fit
from engine.selection.result import Result
from engine.svr.settings import Settings

SETTINGS = Settings("linear", C=1, epsilon=0.1)


def test_a_new_epsilon_shows_before_its_fit_arrives():
    result = Result(auto_fit(generate(Recipe("line")).samples(), SETTINGS), SETTINGS)
    assert tube_of(result, replace(SETTINGS, epsilon=0.2)).tau == 2 * tube_of(result, SETTINGS).tau
    assert tube_of(None, SETTINGS).tau is None


def test_errors_are_levelled_by_error_bars_and_sampled():
    samples = replace(generate(Recipe("line", rows=99)).samples(), errors=np.tile([1.0, 2.0, 8.0], 33))
    fit = auto_fit(samples, SETTINGS)
    np.testing.assert_allclose(levelled_errors(fit, fit.fitted), fit.residuals * 2 / samples.errors)
    assert len(levelled_errors(fit, fit.fitted, most_rows=50)) == 50
