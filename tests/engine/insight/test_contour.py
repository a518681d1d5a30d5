import numpy as np
import pytest

from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.contour import contour_figure


def test_the_map_holds_the_prediction_and_its_lines_lie_at_round_levels(plane):
    heatmap, lines, _ = contour_figure(plane.fit, 1, 0).layers
    assert heatmap.values == pytest.approx(3 * heatmap.y[:, None] - heatmap.x, abs=0.02)
    heights = (3 * lines.y - lines.x)[np.isfinite(lines.x)]
    assert lines.label == "Every 1"
    assert heights == pytest.approx(heights.round(), abs=0.02)
    assert set(heights.round()) == set(range(-4, 5))


def test_a_constant_input_can_be_mapped(fitted):
    x = np.column_stack([np.arange(9.0), np.full(9, 5.0)])
    assert contour_figure(fitted(x, np.arange(9.0)).fit, 0, 1).layers[0].values.shape[0] == 1


def test_the_same_input_twice_is_refused(plane):
    with pytest.raises(Refusal, match="two different"):
        contour_figure(plane.fit, 1, 1)
