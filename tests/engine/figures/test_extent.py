import numpy as np
import pytest

from svr_lab.engine.figures.extent import extent
from svr_lab.engine.figures.figure import Axis, Band, Figure, Points

X = np.arange(3.0)


def heights(y, low, high):
    interval = Band(X, np.array(low), np.array(high), may_run_off=True)
    return extent(Figure(Axis(), Axis(), (Points(X, np.array(y)), interval)))[1]


def test_an_ordinary_interval_is_shown_whole():
    assert heights([0, 50, 100], [-30, 20, 70], [30, 80, 170]) == pytest.approx((-38, 178))


def test_an_interval_that_flares_in_a_gap_leaves_the_points_room():
    low, high = heights([0, 50, 100], [-5, 0, 95], [5, 5600, 105])
    assert low < -5 and 105 < high < 400


def test_the_interval_of_level_points_sets_the_span():
    assert heights([1, 1, 1], [0, 0, 0], [2, 2, 2]) == pytest.approx((-0.08, 2.08))
