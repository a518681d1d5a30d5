"""Kinds, missing values, decimal marks and dates."""

from datetime import UTC, datetime

import numpy as np
import pytest

from svr_lab.engine.data.reading import Ambiguous, ReadOptions, read_text
from svr_lab.engine.data.roles import guess_roles
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal


def seconds(*fields):
    return datetime(*fields, tzinfo=UTC).timestamp()


def column(cells, **options):
    text = "x\ty\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
    table = read_text(text, ReadOptions(**options))
    return table.column("y"), " ".join(table.notes)


def test_case_11_large_close_numbers_stay_exact():
    times = [1_700_000_000 + step for step in range(10)]
    assert column(times)[0].values.tolist() == times


def test_case_16_a_date_and_a_decimal_comma():
    table = read_text("Zeit;T\n2021-03-04 08:15:00;21,35\n2021-03-04 08:16:00;21,4\n")
    assert [c.heading.kind for c in table.columns] == ["date", "number"]
    assert [c.values[0] for c in table.columns] == [seconds(2021, 3, 4, 8, 15), 21.35]


@pytest.mark.parametrize("text", ["x,y\n1,0.5\n2,\n3,1.5\n4,\n", "y\n0.5\n\n1.5\n\n", 'y\n0.5\n""\n1.5\n""\n'])
def test_case_17_empty_cells_are_counted_as_missing(text):
    found = read_text(text).column("y")
    assert (found.heading.kind, found.missing) == ("number", 2)
    np.testing.assert_array_equal(found.values, [0.5, np.nan, 1.5, np.nan])


@pytest.mark.parametrize("mark", ["NA", "n/a", "NaN", "?", "-", "—", "null", "None", "#N/A", "#DIV/0!", "."])
def test_marks_for_missing_values(mark):
    found, notes = column([mark, mark, "1.5", mark])
    assert (found.heading.kind, found.missing, notes) == ("number", 3, "")


@pytest.mark.parametrize("position", range(5))
@pytest.mark.parametrize("stray", ["oops", "12 kg", "1.2.3"])
def test_a_stray_cell_is_named_and_leaves_the_target_alone(position, stray):
    cells = ["1.5", "2.5", "3.5", "4.5"]
    cells.insert(position, stray)
    table = read_text("x,y\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells)))
    assert guess_roles(table).target == "y"
    assert np.flatnonzero(np.isnan(table.column("y").values)).tolist() == [position]
    assert f"“{stray}”" in table.notes[0]
    assert f"(row {position + 1})" in table.notes[0]


def test_measurements_stay_numbers_among_many_non_detects():
    found, notes = column(["trace"] * 9 + ["0.7", "0.9", "1.4", "2.2"])
    assert (found.heading.kind, found.missing) == ("number", 9)
    assert "9 cells" in notes


def test_text_with_some_numbers_is_announced_as_categories():
    found, notes = column(["a", "b", "7", "c"])
    assert found.heading.levels == ("a", "b", "7", "c")
    assert "read as categories" in notes


def test_mixed_units_are_never_taken_for_one():
    found, notes = column(["5 mV", "2 V", "7 mV", "3 V"])
    assert found.heading.kind == "category"
    assert "different endings" in notes
    found, _ = column(["5 V", "2 V", "7 mV", "3 V", "4 V"])
    np.testing.assert_array_equal(found.values, [5, 2, np.nan, 3, 4])
    assert found.heading.unit == "V"


def test_categories_have_one_spelling():
    found, _ = column(["Zu\u0308rich", " Zürich ", "none", "NA", "'=a"])
    assert found.heading.levels == ("Zürich", "none", "=a")
    np.testing.assert_array_equal(found.values, [0, 0, 1, np.nan, 2])


def test_numbers_can_be_read_as_categories():
    assert column(["007", "12", "007"], categories=("y",))[0].heading.levels == ("007", "12")
    with pytest.raises(Refusal, match="no column named “z”"):
        column(["1"], categories=("z",))


def test_a_stand_in_is_pointed_out_and_can_be_made_missing():
    assert "holds -999" in column(["1.5", "-999.0", "2"])[1]
    assert column(["1.5", "-999.0", "void", "2"], missing=("-999", "void"))[0].missing == 2


def test_an_instruments_overload_is_missing_unless_the_column_is_that_large():
    read, notes = column(["1.5", "+9.9E+37", "2", "-9.90000E+37", "9.91E37"])
    assert np.isnan(read.values).tolist() == [False, True, False, True, True]
    assert "3 cells read as missing, since 9.9e+37 is an instrument's code for an overload" in notes
    assert column(["1.5e37", "9.9e37", "2e38"])[0].missing == 0


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,23,456.5", "2"], [123456.5, 2]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["8:15", "1:00:30.5", "1:05 PM"], [29700, 3630.5, 47100]),
        (["1.5-", "１２", "2×10^3", "inf"], [-1.5, 12, 2000, np.inf]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert column(cells)[0].values.tolist() == expected


def test_another_column_settles_the_decimal_mark():
    assert read_text("x;y\n0,5;1,234\n1,5;2,345\n").column("y").values[0] == 1.234
    assert read_text("x;y\n0.5;1,234\n1.5;2,345\n").column("y").values[0] == 1234


def test_a_doubtful_number_asks_and_the_answer_settles_it():
    with pytest.raises(Ambiguous, match=r"“1,234” in column “y” can mean 1234 or 1.234.*--decimal comma") as asked:
        column(["1,234", "12"])
    answers = {mark: column(["1,234", "12"], **{asked.value.option: mark})[0].values[0] for mark in asked.value.choices}
    assert answers == {"point": 1234, "comma": 1.234}


@pytest.mark.parametrize(
    "spelling",
    [
        *("2021-03-24", "2021/3/24", "2021.03.24", "24/03/2021", "3/24/2021", "24.03.2021", "24.3.21", "03/24/21"),
        *("24 Mar 2021", "24-Mar-21", "24. März 2021", "March 24th, 2021", "Wed, 24 Mar 2021", "2021年3月24日"),
    ],
)
def test_spellings_of_dates(spelling):
    found, _ = column([spelling, spelling])
    assert (found.heading.kind, found.values[0]) == ("date", seconds(2021, 3, 24))


@pytest.mark.parametrize(
    "spelling",
    [
        *("2021-03-24T20:15:30.5", "2021-03-24T20:15:30.500Z", "2021-03-24 21:45:30.5+01:30"),
        *("24.03.2021 20:15:30,5", "3/24/2021 8:15:30.5 PM", "Wed Mar 24 20:15:30.5 2021"),
        *("20210324T201530.5Z", "2021-03-24_20-15-30.5", "24.03.2021 20.15.30,5", "03/24/2021 20:15:30:500"),
        *("20:15:30.5 24/03/2021", "2021-03-24 21:15:30.5 CET", "March 24, 2021 at 4:15:30.5 PM EDT"),
    ],
)
def test_spellings_of_times(spelling):
    assert column([spelling, spelling])[0].values[0] == seconds(2021, 3, 24, 20, 15, 30, 500_000)


def test_a_quarter_starts_on_its_first_day():
    assert column(["2020Q4", "2021-Q1"])[0].values.tolist() == [seconds(2020, 10, 1), seconds(2021, 1, 1)]


def test_eight_digits_are_a_date_only_under_such_a_name():
    table = read_text("Date,serial\n20210131,20210131\n20210201,20210201\n")
    assert table.column("Date").values.tolist() == [seconds(2021, 1, 31), seconds(2021, 2, 1)]
    assert table.column("serial").heading.kind == "number"
    again = read_text("Date\n20210201\n", ReadOptions(known=(table.column("Date").heading,)))
    assert again.column("Date").values.tolist() == [seconds(2021, 2, 1)]


def test_a_dash_before_letters_is_no_minus():
    assert column(["1-Mar", "2-Mar", "3-Mar"])[0].heading.kind == "category"


def test_a_date_keeps_its_time_in_spaced_text():
    table = read_text("when y\n2021-03-04 08:15:00 1.5\n2021-03-04 08:16:00 2.5\n")
    assert table.column("when").values[0] == seconds(2021, 3, 4, 8, 15)


def test_a_doubtful_date_asks_and_the_answer_settles_it():
    with pytest.raises(Ambiguous, match=r"3 April 2021 or 4 March 2021.*--date-order dmy or --date-order mdy"):
        column(["03/04/2021", "05/04/2021"])
    assert column(["03/04/2021"], date_order="dmy")[0].values[0] == seconds(2021, 4, 3)
    assert column(["03/04/2021"], date_order="mdy")[0].values[0] == seconds(2021, 3, 4)


def test_a_late_row_settles_the_date_order():
    assert column(["03/04/2021"] * 2000 + ["13/04/2021"])[0].values[0] == seconds(2021, 4, 3)


def test_dates_in_both_orders_ask():
    with pytest.raises(Ambiguous, match="No one order"):
        column(["13/04/2021", "04/13/2021"])


def test_an_impossible_date_is_named():
    found, notes = column(["2021-02-27", "2021-02-30", "2021-03-01"])
    assert found.missing == 1
    assert "“2021-02-30”" in notes


KNOWN = ReadOptions(known=(Heading("x"), Heading("site", "category", levels=("1", "north"))))


def test_known_columns_keep_the_models_kinds_and_categories():
    table = read_text("site,x\nnorth,oops\n1,2\nwest,3\n", KNOWN)
    assert table.column("site").heading.levels == ("1", "north", "west")
    assert table.column("site").values.tolist() == [1, 0, 2]
    np.testing.assert_array_equal(table.column("x").values, [np.nan, 2, 3])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n", [1]),
        ("x\n1\n\n3\n", [1, np.nan, 3]),
        ("x\n\n2\n3\n", [np.nan, 2, 3]),
        ("x\nabc\n2\nxyz\n", [np.nan, 2, np.nan]),
        ("x\n1,5\n2,5\n", [1.5, 2.5]),
        ("x,z\n1,1\n,\n3,3\n", [1, np.nan, 3]),
        ("x,z\n,\n2,2\n,\n", [np.nan, 2, np.nan]),
        ("z,x\n1,1\n2,\n3,3\n", [1, np.nan, 3]),
        ("x,z\n1,1\n\n3,3\n", [1, 3]),
        ("x,z\n1,5\n1,5\n1,5\n3,15\n", [1, 1, 1, 3]),
    ],
)
def test_rows_to_predict_keep_their_place(text, expected):
    np.testing.assert_array_equal(read_text(text, ReadOptions(known=(Heading("x"),))).column("x").values, expected)


def test_a_zone_beside_its_offset_is_applied_once():
    assert column(["2021-07-01 12:00 CEST +0200"] * 2)[0].values[0] == seconds(2021, 7, 1, 10)


@pytest.mark.parametrize(
    "cells",
    [
        ["<0.5", "1.5", ">200", "<0.5"],
        ["≤ 0,5", "1,5", "≥200", "< 0,5"],
        ["<=0.5 mg", "1.5 mg", ">= 200 mg", "＜0.5 mg"],
    ],
)
def test_readings_beyond_a_limit(cells):
    found, notes = column(cells)
    assert (found.values.tolist(), found.censoring.tolist()) == ([0.5, 1.5, 200, 0.5], [-1, 0, 1, -1])
    assert f"3 readings such as “{cells[0]}”" in notes


def test_limits_in_spaced_text_among_many_numbers_and_above_a_total():
    assert read_text("x y\n1 < 0.5\n2 1.5\n3 2.5\n").column("y").censoring.tolist() == [-1, 0, 0]
    assert column(["1.5"] * 400 + ["<0.5"])[0].censoring[-2:].tolist() == [0, -1]
    assert read_text("x,y\n10,<1\n20,6\n30,7\n40,8\n100,22\n").column("y").censoring.tolist() == [-1, 0, 0, 0]
    assert column(["1.5", "2.5"])[0].censoring is None


@pytest.mark.parametrize("cells", [["<=50K", ">50K", "<=50K"], ["<18", "18-59", ">60", "18-59", "<18"]])
def test_classes_named_by_their_limits_stay_categories(cells):
    assert column(cells)[0].heading.levels == tuple(dict.fromkeys(cells))
