import numpy as np

from svr_lab.engine.figures.extent import extent
from svr_lab.engine.figures.figure import Axis, Figure, Line, Points, Stems
from svr_lab.engine.figures.thinning import thinned

RNG = np.random.default_rng(0)
X, Y = np.sort(RNG.uniform(0, 1, 200_000)), RNG.standard_normal(200_000)
Y[[17, 150_000]] = 9, -12


def figure_of(layer):
    return Figure(Axis(), Axis(), (layer,))


def test_points_are_thinned_without_losing_an_outlier_or_its_row():
    (points,) = thinned(figure_of(Points(X, Y, rows=np.arange(len(X))))).layers
    assert len(points.x) < 15_000
    assert {17, 150_000} <= set(points.rows)
    np.testing.assert_array_equal(Y[points.rows], points.y)


def test_zooming_in_brings_every_point_back():
    (points,) = thinned(figure_of(Points(X, Y)), ((0.5, 0.5002), (-4, 4))).layers
    assert set(X[(X > 0.5) & (X < 0.5002)]) <= set(points.x)


def test_lines_and_stems_keep_their_extremes_and_breaks():
    broken = np.where(np.arange(len(X)) == 5000, np.nan, Y)
    (line,) = thinned(figure_of(Line(X, broken))).layers
    (stems,) = thinned(figure_of(Stems(X, 0 * Y, Y))).layers
    assert max(len(line.x), len(stems.x)) < 4000
    assert (np.nanmin(line.y), np.nanmax(line.y), np.isnan(line.y).sum()) == (-12, 9, 1)
    assert (stems.end.min(), stems.end.max()) == (-12, 9)


def test_the_extent_passes_over_what_a_logarithmic_axis_cannot_show():
    figure = Figure(Axis(log=True), Axis(), (Points(np.array([-1, 0, 10, 1000.0]), np.array([5, 5, np.nan, 5.0])),))
    (left, right), (bottom, top) = extent(figure)
    assert 0.8 < left < 1 < 3 < right < 3.2
    assert bottom < 5 < top
