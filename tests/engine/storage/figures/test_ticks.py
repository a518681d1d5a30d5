import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.storage.figures.style import house_style, new_sheet
from svr_lab.engine.storage.figures.ticks import set_ticks
from tests.engine.figures.labels import value_of


def ticks(low, high, axis):
    with house_style(8):
        axes = new_sheet((4, 3)).add_subplot(xscale="log" if axis.log else "linear", xlim=(low, high))
        set_ticks(axes.xaxis, axis, 260)
        return axes.get_xticks(), [label.get_text() for label in axes.get_xticklabels()]


@given(st.floats(-20, 20), st.floats(-10, 1), st.sampled_from([-1, 1]))
def test_each_label_reads_as_its_ticks_value(magnitude, relative_span, sign):
    low, span = sign * 10**magnitude, 10 ** (magnitude + relative_span)
    values, labels = ticks(low, low + span, Axis())
    assert len(values) >= 2
    assert list(map(value_of, labels)) == pytest.approx(values, abs=span / 1000, rel=0)


@pytest.mark.parametrize(("low", "high"), [(1e-9, 1e9), (0.3, 40), (2, 3), (1.1e5, 9.9e5)])
def test_logarithmic_labels_read_as_their_values(low, high):
    values, labels = ticks(low, high, Axis(log=True))
    assert len(values) >= 2
    assert list(map(value_of, labels)) == pytest.approx(values)


@pytest.mark.parametrize("span", [0.05, 2, 9, 4000, 2e5, 3e6, 4e7, 2e9])
def test_date_labels_read_as_their_moments(span):
    values, labels = ticks(1.7e9, 1.7e9 + span, Axis(date=True))
    assert len(values) >= 2
    day = ""
    for value, label in zip(values, labels, strict=True):
        first, _, new_day = label.partition("\n")
        day = new_day or day
        moment = np.datetime64(f"{day} {first}".strip(), "us")
        assert moment.astype(np.int64) / 1e6 == pytest.approx(value, abs=1e-5, rel=0)
