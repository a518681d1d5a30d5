from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.extent import extent
from svr_lab.engine.figures.figure import Axis, Points, Stems
from svr_lab.engine.figures.styling import AxisStyling, Styling
from svr_lab.engine.insight.fit_figures import data_figure
from svr_lab.engine.insight.styled_rows import check_styling, styled

ROWS = [(1, "a", 1.0), (1, "a", 1.4), (1, "b", 3.0), (2, "a", 2.0), (2, "b", 5.0), (2, "b", 5.5), (2, "b", 7.0)]
FRAME = pd.DataFrame(ROWS, columns=["x", "plate", "y"])
PLATES = Dataset(read_text(FRAME.to_csv(index=False)), Roles("y", ("x",)))


def layers(dataset, kind, **styling):
    figure = styled(data_figure(dataset), Styling(**styling), dataset)
    return [layer for layer in figure.layers if isinstance(layer, kind) and np.isfinite(layer.x).any()]


@pytest.mark.parametrize("colour_by", ["", "plate"])
def test_means_and_sds_are_those_of_pandas(colour_by):
    expected = FRAME.groupby([colour_by, "x"] if colour_by else "x").y.agg(["mean", "std"]).dropna()
    bars = layers(PLATES, Stems, means=True, colour_by=colour_by)
    low, high = (np.concatenate([getattr(layer, end) for layer in bars]) for end in ("start", "end"))
    np.testing.assert_allclose(np.c_[(low + high) / 2, (high - low) / 2], expected)


def test_rows_that_differ_in_another_input_or_hold_a_limit_are_not_averaged():
    both = replace(PLATES, roles=Roles("y", ("x", "plate")))
    assert [layer.rows.tolist() for layer in layers(both, Points, means=True) if layer.rows is not None] == [[3, 4]]
    limited = Dataset(read_text("x,y\n1,<0.5\n1,0.6\n1,0.7\n2,3\n2,4\n"), Roles("y", ("x",)))
    assert [layer.x.tolist() for layer in layers(limited, Stems, means=True)] == [[2]]


def test_colours_name_categories_and_ranges():
    found = {layer.label: layer.rows.tolist() for layer in layers(PLATES, Points, colour_by="plate")}
    assert found == {"a": [1, 2, 4], "b": [3, 5, 6, 7]}
    values = np.r_[1000 + np.arange(10) / 100, np.nan]
    many = Dataset(Table.of_numbers({"x": np.arange(11), "y": np.arange(11), "t": values}), Roles("y", ("x",)))
    ranges = layers(many, Points, colour_by="t")
    assert [len(layer.x) for layer in ranges] == [2, 2, 2, 2, 2, 1]
    assert [ranges[0].label, ranges[-1].label] == ["t 1000 to 1000.01", "No t"]


def test_one_limit_leaves_the_other_end_alone():
    figure = data_figure(PLATES)
    made = styled(figure, Styling(title="T", y=AxisStyling("Signal", low=0), grid=True), PLATES)
    assert (made.title, made.y.label, made.grid) == ("T", "Signal", True)
    assert extent(made) == (extent(figure)[0], (0, extent(figure)[1][1]))


@pytest.mark.parametrize(
    ("styling", "cause"),
    [
        (Styling(x=AxisStyling(low=0)), "logarithmic"),
        (Styling(y=AxisStyling(low=99)), "nothing to show"),
        (Styling(colour_by="z"), "no column named"),
        (Styling(colour_by="y", means=True), "no replicates"),
    ],
)
def test_what_does_not_suit_is_refused_or_passed_over(styling, cause):
    figure = replace(data_figure(PLATES), x=Axis("x", log=True))
    with pytest.raises(Refusal, match=cause):
        check_styling(figure, styling, PLATES)
    assert extent(styled(figure, styling, PLATES)) == extent(figure)
