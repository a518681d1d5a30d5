import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svr_lab.engine.lessons import band
from svr_lab.engine.lessons.course import LESSONS
from svr_lab.engine.lessons.lesson import Menu
from svr_lab.engine.lessons.text import image_name, parse_text


def values_of(control):
    if isinstance(control, Menu):
        return st.integers(0, len(control.options) - 1)
    if control.whole:
        return st.integers(control.low, control.high)
    return st.integers(0, 200).map(lambda step: control.low + (control.high - control.low) * step / 200)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
@settings(max_examples=12)
@given(data=st.data())
def test_any_controls_and_drags_give_the_same_plots_and_readouts(lesson, data):
    first = lesson.scene(lesson.start)
    (handles,) = (layer for layer in first.figures[0].layers if layer.handle)
    state, place = lesson.start, st.integers(-40, 40).map(lambda step: step / 8)
    for index in data.draw(st.lists(st.integers(0, len(handles.x) - 1))):
        state = state.dragged(first.figures[0], index, data.draw(place), data.draw(place))
    for control in data.draw(st.permutations(lesson.controls)):
        state = state.changed({control.key: data.draw(values_of(control))})
    scene = lesson.scene(state)
    assert len(scene.figures) == len(first.figures)
    assert list(scene.readouts) == list(first.readouts)
    assert np.isfinite(list(scene.readouts.values())).all()


def test_a_point_dragged_off_the_plot_stops_at_its_edge():
    start = band.LESSON.start
    x, y = start.dragged(band.scene(start).figures[0], 1, 99, -99).placed(np.zeros(2), np.zeros(2))
    assert (list(x), list(y)) == ([0, band.X_SPAN[1]], [0, band.Y_SPAN[0]])


def test_formulas_become_images():
    text = parse_text("Take\n\n$$a +\nb$$\n\nand $$c$$")
    assert text.formulas == ("a + b", "c")
    assert text.markdown == f"Take\n\n![formula]({image_name(0)})\n\nand ![formula]({image_name(1)})"
