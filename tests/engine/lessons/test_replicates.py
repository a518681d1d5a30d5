"""The general statements of the lesson on replicates, over every draw that it offers."""

import numpy as np
import pytest

from svr_lab.engine.lessons import replicates
from svr_lab.engine.lessons.replicates import GAMMAS, LESSON, Experiment, errors


def experiments(**changes):
    return [Experiment.of(LESSON.start.changed({"draw": draw, **changes})) for draw in range(1, 51)]


def shares_of_the_truth(gamma, **changes):
    found = np.array([errors(each, gamma) for each in experiments(**changes)])
    return found[:, 0] / found[:, 2], found[:, 1] / found[:, 2]


def test_folds_by_row_flatter_a_sharp_fit_and_folds_by_specimen_do_not():
    by_row, by_specimen = shares_of_the_truth(LESSON.start["gamma"])
    assert by_row.max() < 0.5
    assert 1 <= by_specimen.mean() < 1.15


def test_without_a_shared_error_both_are_right():
    assert np.mean(shares_of_the_truth(0.3, between=0, within=0.4), axis=1) == pytest.approx([1, 1], abs=0.05)


def test_tuning_by_row_picks_a_fit_that_predicts_new_specimens_worse():
    for experiment in experiments()[:15]:
        by_row, by_specimen, true = np.array([errors(experiment, gamma) for gamma in GAMMAS.tolist()]).T
        assert true[by_row.argmin()] > true[by_specimen.argmin()]


def test_the_true_error_is_that_on_new_specimens():
    experiment, rng = Experiment.of(LESSON.start), np.random.default_rng(0)
    x = rng.uniform(-3, 3, 50_000)
    y = np.sin(x) + rng.normal(0, experiment.between, len(x)) + rng.normal(0, experiment.within, len(x))
    missed = y - replicates.fitted(*experiment.rows(), 10.0)(x[:, None])
    assert errors(experiment, 10.0)[2] == pytest.approx(np.sqrt(np.mean(missed**2)), rel=0.02)
