from dataclasses import replace

import numpy as np

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.insight.tube import levelled_errors, tube_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.result import Result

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
