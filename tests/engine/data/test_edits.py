import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svr_lab.engine.data.edits import (
    append_row,
    cell_text,
    format_cell,
    parse_cell,
    remove_rows,
    set_cell_text,
    set_cells,
)
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal

TABLE = read_text("x,site,y\n1,a,10\n2,b,20\n3,a,30\n")


def test_edits_go_by_row_number_and_leave_the_original_alone():
    edited = append_row(set_cells(remove_rows(TABLE, [1]), 3, {"y": 33}), {"x": 4})
    assert edited.row_numbers.tolist() == [2, 3, 4]
    np.testing.assert_array_equal(edited.column("y").values, [20, 33, np.nan])
    assert TABLE.column("y").values.tolist() == [10, 20, 30]
    with pytest.raises(Refusal, match="no row 1"):
        set_cells(edited, 1, {"y": 0})


def test_typing_a_new_category_adds_it():
    site = set_cell_text(TABLE, 2, "site", " c ").column("site")
    assert (site.heading.levels, site.values.tolist()) == (("a", "b", "c"), [0, 2, 0])


@pytest.mark.parametrize(("text", "value"), [("0,5", 0.5), ("0,125", 0.125), ("1,234.5", 1234.5), ("−1e3", -1000)])
def test_typed_numbers_take_either_mark(text, value):
    assert parse_cell(Heading("x"), text) == value


@pytest.mark.parametrize(
    ("kind", "text"), [("number", "abc"), ("number", "inf"), ("number", "1,234"), ("date", "3/4/21"), ("category", "z")]
)
def test_unfit_text_is_refused(kind, text):
    with pytest.raises(Refusal, match=f"“{text}”"):
        parse_cell(Heading("x", kind), text)


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**12), 10**13))
def test_formatted_cells_read_back(number, milliseconds):
    for heading, value in ((Heading("x"), number), (Heading("t", "date"), milliseconds / 1000)):
        assert parse_cell(heading, format_cell(heading, value)) == value


def test_limits_are_typed_shown_and_outlast_other_edits():
    table = read_text("x,y\n1,<0.5\n2,1.5\n3,2.5\n")
    table = remove_rows(append_row(set_cell_text(table, 3, "y", "≥ 2,25"), {"y": 7}), [2])
    assert [cell_text(table.column("y"), row) for row in range(3)] == ["<0.5", ">2.25", "7"]
    assert set_cell_text(set_cell_text(table, 1, "y", "0.4"), 3, "y", "").column("y").censoring is None
    with pytest.raises(Refusal, match="needs a finite number"):
        set_cell_text(table, 1, "y", "<low")
