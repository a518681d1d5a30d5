import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svr_lab.engine.data.table import Column, Heading
from svr_lab.engine.errors import Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.csv_text import CELLS_AT_A_TIME, TextColumn, csv_chunks, save_csv


def read_back(*columns):
    return list(csv.reader(io.StringIO("".join(csv_chunks(columns)), newline="")))


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_keep_every_bit(values):
    found = [float(cell) for (cell,) in read_back(Column(Heading("x"), np.array(values)))[1:]]
    assert np.array(found).tobytes() == np.array(values).tobytes()


def test_dates_categories_and_missing_values():
    assert read_back(
        Column(Heading("t", "date"), np.array([1_614_845_700, 0.25, np.nan])),
        Column(Heading("kind", "category", levels=("a,b", 'c"')), np.array([1, np.nan, 0])),
        Column(Heading("x"), np.array([np.nan, 3, -0.5])),
    ) == [
        ["t", "kind", "x"],
        ["2021-03-04 08:15:00", 'c"', ""],
        ["1970-01-01 00:00:00.250000", "", "3"],
        ["", "a,b", "-0.5"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_text_that_looks_like_a_formula_is_marked_as_text(text):
    category = Column(Heading(text, "category", levels=(text,)), np.zeros(1))
    assert read_back(TextColumn(text, [text]), category) == [["'" + text] * 2] * 2


@given(st.lists(st.text(), min_size=1).map(lambda texts: ["-1.5", *("a" + text for text in texts)]))
def test_other_text_is_unchanged(texts):
    assert read_back(TextColumn("note", texts))[1:] == [[text] for text in texts]


def test_a_long_table_is_whole_and_can_be_stopped(tmp_path):
    column = Column(Heading("x"), np.arange(2.5 * CELLS_AT_A_TIME))
    save_csv(tmp_path / "long.csv", [column])
    progress = Progress(lambda done, _: progress.stop())
    with pytest.raises(Stopped):
        save_csv(tmp_path / "long.csv", [column], progress)
    assert np.array_equal(np.loadtxt(tmp_path / "long.csv", skiprows=1), column.values)


@pytest.mark.parametrize(
    ("column", "content"),
    [
        (Column(Heading("x"), np.ones(1)), "x\n1\n"),
        (Column(Heading("°C"), np.ones(1)), "\ufeff°C\n1\n"),
        (Column(Heading("site", "category", levels=("Łódź",)), np.zeros(1)), "\ufeffsite\nŁódź\n"),
        (TextColumn("note", ["“x”"]), "\ufeffnote\n“x”\n"),
    ],
)
def test_a_file_has_a_byte_order_mark_just_when_excel_needs_one(tmp_path, column, content):
    save_csv(tmp_path / "table.csv", [column])
    assert (tmp_path / "table.csv").read_bytes() == content.encode()


def test_a_censored_reading_keeps_its_sign():
    column = Column(Heading("x"), np.array([0.5, 2, 9]), np.array([-1, 0, 1]))
    assert read_back(column) == [["x"], ["<0.5"], ["2"], [">9"]]
