import numpy as np
import pytest

from svr_lab.engine.figures.extent import on_axis, values_at
from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.figures.spacing import is_dilution_series
from svr_lab.engine.figures.ticks import choose_ticks

AXIS = Axis(log=True, knee=0.1)


def test_it_is_logarithmic_far_from_zero_and_can_be_undone_everywhere():
    values = np.array([-30, -0.01, 0, 0.3, 100, 1e4])
    positions = on_axis(values, AXIS)
    assert positions[-2:] == pytest.approx([2, 4])
    assert values_at(positions, AXIS) == pytest.approx(values)


@pytest.mark.parametrize("span", [(-0.02, 1500), (-50, 50), (-0.05, 0.08), (3, 4), (2, 900), (0, 0.6)])
def test_every_tick_lies_where_its_label_says(span):
    low, high = on_axis(np.array(span), AXIS)
    positions, labels = choose_ticks(AXIS, low, high, 600, 60)
    assert len(positions) >= 2
    assert values_at(np.array(positions), AXIS) == pytest.approx([float(each.replace("−", "-")) for each in labels])
    assert (0 in [float(each.replace("−", "-")) for each in labels]) == (span[0] <= 0)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 0.5, 1, 2, 5, 10, 20, 50], True),
        ([1, 2, 4, 8, 16], True),
        ([0, 10, 20, 30, 40], False),
        ([1, 10, 20, 30, 40, 50], False),
        ([-1, 1, 10, 100, 1000], False),
        (np.random.default_rng(0).uniform(size=5000), False),
        (10 ** np.random.default_rng(0).uniform(0, 4, 5000), True),
    ],
)
def test_a_dilution_series_is_told_by_its_spacing(values, expected):
    assert is_dilution_series(np.array(values, float)) == expected
