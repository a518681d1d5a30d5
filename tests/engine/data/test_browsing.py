import pytest

from svr_lab.engine.data.browsing import find_cell, shown_positions
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles

TABLE = read_text("id,day,y\nS10,2021-03-31,0.126\ns2,2021-04-01,\nS1,2021-03-01,0.134\n,2020-03-05,13\n")


@pytest.mark.parametrize(
    ("where", "by", "descending", "order"),
    [("", "id", False, [2, 1, 0, 3]), ("", "y", True, [3, 2, 0, 1]), ("y < 1", "day", False, [2, 0])],
)
def test_order(where, by, descending, order):
    assert shown_positions(Dataset(TABLE, Roles("y", ("day",)), where=where), by, descending).tolist() == order


@pytest.mark.parametrize(
    ("text", "after", "found"),
    [
        ("s1", (-1, 0), (0, 0, 1, 2)),
        ("2021-03", (0, 1), (2, 1, 2, 2)),
        ("0,13", (2, 2), (0, 2, 1, 2)),
        ("13", (-1, 0), (3, 2, 1, 1)),
        ("2021-13", (-1, 0), None),
    ],
)
def test_finding(text, after, found):
    assert find_cell(TABLE, shown_positions(Dataset(TABLE, Roles("y", ("day",)))), text, after) == found
