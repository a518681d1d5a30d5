from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.figures.ticks import choose_ticks

AXES = [Axis(), Axis(log=True), Axis(date=True), Axis(categories=("oak", "elm", "ash"))]


@settings(max_examples=500)
@given(st.sampled_from(AXES), st.floats(-1e12, 1e12), st.floats(-12, 13), st.floats(0, 2000))
def test_any_view_gets_ticks_within_it_that_do_not_crowd(axis, low, magnitude, length):
    high = low + 10**magnitude
    positions, labels = choose_ticks(axis, low, high, length, 40, lambda line: 7 * len(line))
    assert len(positions) == len(labels)
    slack = 1e-6 * (high - low) + 1e-15 * (1 + abs(low))
    assert all(low - slack <= position <= high + slack for position in positions)
    if len(positions) > 2:
        widest = max(len(line) for label in labels for line in label.split("\n"))
        assert all((after - before) / (high - low) * length >= 7 * widest for before, after in pairwise(positions))
