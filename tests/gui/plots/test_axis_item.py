import pytest

from svr_lab.engine.figures.figure import Axis
from svr_lab.gui.plots.axis_item import AxisItem
from tests.engine.figures.labels import value_of


def labels(axis, low, high, pixels=600):
    item = AxisItem("bottom")
    item.describe(axis)
    ((step, values),) = item.tickValues(low, high, pixels)
    return values, item.tickStrings(values, 1, step)


@pytest.mark.parametrize(("low", "high"), [(1.7e9, 1.7e9 + 9), (0.70720, 0.70752), (-3e-9, 5e-9), (0, 4e12), (-1, 1)])
def test_each_tick_reads_as_its_own_value(qapp, low, high):
    values, texts = labels(Axis(), low, high)
    assert len(texts) >= 3
    assert [value_of(text) for text in texts] == pytest.approx(values, abs=1e-6 * (high - low), rel=0)


@pytest.mark.parametrize(("low", "high"), [(0.32, 0.68), (0.05, 0.95), (0.75, 1.9), (2.31, 3.28), (0.1, 1.28)])
@pytest.mark.parametrize("pixels", [200, 300])
def test_a_short_logarithmic_axis_shows_its_scale(qapp, low, high, pixels):
    values, texts = labels(Axis(log=True), low, high, pixels)
    assert len(texts) >= 2
    assert [value_of(text) for text in texts] == pytest.approx([10**value for value in values])


def test_dates_logarithms_and_categories_are_written_as_such(qapp):
    assert "2020" in labels(Axis(date=True), 1.4e9, 1.7e9)[1]
    assert "08:10\n2021-03-04" in labels(Axis(date=True), 1614845400, 1614846000)[1]
    assert labels(Axis(log=True), -2.2, 2.2, 400)[1] == ["0.01", "0.1", "1", "10", "100"]
    assert labels(Axis(categories=("oak", "elm")), -0.1, 1.1)[1] == ["oak", "elm"]


@pytest.mark.parametrize(("pixels", "lines"), [(900, 1), (260, 2)])
def test_a_long_title_is_shown_whole_and_centred(qapp, pixels, lines):
    item, title = AxisItem("bottom"), "Predicted compressive strength of the concrete (MPa)"
    item.resize(pixels, 40)
    for label in ("x", title):
        item.describe(Axis(label))
    shown = item.label.toPlainText()
    assert (shown.split(), len(shown.splitlines())) == (title.split(), lines)
    assert item.label.mapRectToParent(item.label.boundingRect()).center().x() == pytest.approx(pixels / 2, abs=2)
