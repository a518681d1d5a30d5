"""Layouts in which instruments and portals save their tables."""

import numpy as np
import pytest

from svr_lab.engine.data.reading import ReadOptions, read_source, read_text
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal


def lines(row, size=6):
    return "".join(row(index) + "\n" for index in range(size))


def block(title, unit, scale, size=6):
    return f"Channel:\n {title}\nt  Value\n[s]  [{unit}]\n" + lines(lambda i: f"{i}  {scale * (i + 0.5)}", size) + "\n"


def test_blocks_in_other_units_are_other_tables():
    text = block("Force", "N", 1) + block("Travel", "mm", 10, 5)
    reading = read_source(text)
    assert (len(reading.table), reading.table.column("Value").heading.unit) == (6, "N")
    assert reading.tables == ("“Force Value [N]”, lines 5–10", "“Travel Value [mm]”, lines 16–20")
    assert reading.table.notes[0].startswith("Table 1 was read, and you can choose")
    second = read_text(text, ReadOptions(table=2)).column("Value")
    assert (second.heading.unit, second.values.tolist()) == ("mm", [5, 15, 25, 35, 45])
    with pytest.raises(Refusal, match="no table 3: the file holds 2 tables"):
        read_text(text, ReadOptions(table=3))


@pytest.mark.parametrize(
    "text",
    [
        block("Loading", "N", 1) + block("Unloading", "N", 10),
        "".join(f"Sweep {n}\n" + lines(lambda i, n=n: f"{i} {10 ** (n - 1) * (i + 0.5)}") for n in (1, 2)),
    ],
)
def test_blocks_of_one_kind_are_joined_and_can_be_read_alone(text):
    table = read_text(text)
    assert len(table) == 12 and table.notes[0].startswith("Tables 1 and 2 were joined")
    assert read_text(text, ReadOptions(table=2)).columns[1].values.tolist() == [5, 15, 25, 35, 45, 55]


@pytest.mark.parametrize("between", ["", "\n", ",\nUnknowns,\n"])
def test_a_header_with_other_names_starts_another_table(between):
    text = "t,mass\n" + lines(lambda i: f"{i},1.{i}") + between + "t,heat\n" + lines(lambda i: f"{i},7.{i}", 4)
    assert (read_text(text).names, len(read_text(text))) == (("t", "mass"), 6)
    for options in (ReadOptions(table=2), ReadOptions(known=(Heading("t"), Heading("heat")))):
        assert read_text(text, options).column("heat").values.tolist() == [7, 7.1, 7.2, 7.3]


def test_a_table_after_a_long_one_is_found():
    text = "x,y\n" + "1.5,2.5\n" * 200_000 + "\nname,x\n" + lines(lambda i: f"u{i},{i}.25")
    assert read_text(text, ReadOptions(table=2)).column("x").values[-1] == 5.25


def test_settings_and_remarks_make_no_second_table():
    text = "Gain,2\nRate,50\nSpan,4\n\nx,y\n" + lines(lambda i: f"{i},1.{i}" if i != 4 else "door opened", 12)
    assert read_source(text).tables == ()
    with pytest.raises(Refusal, match="holds 1 table"):
        read_text(text, ReadOptions(table=2))


def test_tables_side_by_side():
    text = "t,y,,t,y\n" + lines(lambda i: f"{i},1.{i},," + (f"{i},7.{i}" if i < 4 else ","))
    first, second = (read_text(text, ReadOptions(table=table)) for table in (None, 2))
    assert (first.names, len(first)) == (("t", "y"), 6)
    assert second.column("y").values.tolist() == [7, 7.1, 7.2, 7.3]


def test_an_empty_column_inside_one_table_divides_nothing():
    assert len(read_text("a,b,,c,y\n" + lines(lambda i: f"{i},1.{i},,2.{i},3.{i}")).columns) == 5


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Time,Oven,Probe,Probe\n,Heat,Heat,Drift\n", ("Time", "Oven Heat", "Probe Heat", "Probe Drift")),
        ("Trial 4,,,\nDose,Control,Treated,\n,,left,right\n", ("Dose", "Control", "Treated left", "Treated right")),
        ("A,,B,\nx,y,x,y\ns,N,s,N\n", ("A x", "A y", "B x", "B y")),
        ("2020,,2021,\nlow,high,low,high\n", ("2020 low", "2020 high", "2021 low", "2021 high")),
        ("Operator,Kim,,\n,a,b,c\n", ("Column 1", "a", "b", "c")),
        ("t,U,T,RH\ns,V,K,%\n,Min,Avg,Smp\n", ("t", "U", "T", "RH")),
        ("Sig1 t\nSig2 Heat flow\nSig3 Mass (mg)\nSig4 Gas\nStart\n", ("t", "Heat flow", "Mass (mg)", "Gas")),
    ],
)
def test_names_over_several_lines(header, names):
    text = header + lines(lambda i: f"{i},1.{i},2.{i},3.{i}")
    table = read_text(text)
    assert (table.names, len(table)) == (names, 6)
    known = tuple(column.heading for column in table.columns[:2])
    assert read_text(text, ReadOptions(known=known)).names == names


def test_a_word_in_an_empty_column_may_introduce_the_names():
    table = read_text("Data:\tRate\tStress\n\t\t\n\t[1/s]\t[Pa]\n" + lines(lambda i: f"\t{i}\t2.{i}"))
    assert [column.heading.label for column in table.columns[1:]] == ["Rate (1/s)", "Stress (Pa)"]


def test_a_header_of_years_over_numbers_of_any_size():
    table = read_text("Land,1990,1991,1992,\n" + lines(lambda i: f"L{i},{900 * i},{910 * i},{930 * i},"))
    assert (table.names, len(table)) == (("Land", "1990", "1991", "1992"), 6)
    assert len(read_text(lines(lambda i: f"{1990 + i},{1991 + i},{1992 + i}"))) == 6


def test_marks_and_remarks_lose_no_value():
    marks = ["", "*", "#", " e", "†  Provisional", "#  Provisional"]
    table = read_text("  year  rain\n" + lines(lambda i: f"  {2000 + i}  {i}.5{marks[i] if i != 3 else ''}"))
    assert (table.names, table.column("rain").values.tolist()) == (("year", "rain"), [0.5, 1.5, 2.5, 3.5, 4.5, 5.5])
    assert "4 marked numbers such as “1.5*”" in table.notes[-1]
    assert read_text("x;y\n" + lines(lambda i: f"{i};{i}.5{marks[i % 4]}")).column("y").missing == 0


@pytest.mark.parametrize("row", ["{0},{0}.2 ± 0.1", "{0} {0}.2 ± 0.1", "{0};{0},2±0,1", "{0}\t{0}.2 +/- 0.1 kg"])
def test_a_number_with_its_error(row):
    table = read_text(f"x{row[3]}y\n" + lines(row.format))
    assert table.names == ("x", "y", "y ±")
    assert (table.column("y").values[3], table.column("y ±").values.tolist()) == (3.2, [0.1] * 6)


@pytest.mark.parametrize("counted", [False, True])
def test_a_time_axis_from_its_start_and_increment(counted):
    header = "X," * counted + "CH1,Start,Increment,\n" + "Sequence," * counted + "Volt,-2.0e-01,5.0e-02\n"
    table = read_text(header + lines(lambda i: f"{i}," * counted + f"1.{i}e+00,"))
    assert (table.names[0], table.columns[-1].heading.label) == ("Time", "CH1 (Volt)")
    np.testing.assert_allclose(table.column("Time").values, [-0.2, -0.15, -0.1, -0.05, 0, 0.05], atol=1e-15)


def across(first):
    rows = [[first, *range(0, 80, 10)], ["B2", *(f"0,{n}" for n in range(1, 9))], ["B3", *range(8, 0, -1)]]
    return "Plate 7\n" + "".join(";".join(map(str, row)) + "\n" for row in rows)


def test_variables_along_the_lines_are_turned():
    table = read_text(across("Time [min]"))
    assert (table.names, table.column("B2").values[-1]) == (("Time [min]", "B2", "B3"), 0.8)
    assert len(read_text(across("Time [min]"), ReadOptions(transpose=False)).columns) == 9


def test_spectra_in_rows_are_turned_only_on_request():
    assert len(read_text(across("Sample")).columns) == 9
    assert read_text(across("Sample"), ReadOptions(transpose=True)).names == ("Sample", "B2", "B3")


def test_labels_written_once_hold_for_their_group():
    table = read_text("site,x,y\nnorth,1,2.5\n,2,3.5\n,3,1.5\nsouth,1,4.5\n,2,5.5\n")
    assert table.column("site").values.tolist() == [0, 0, 0, 1, 1]
    assert "“site” was taken to hold for the empty cells below it" in table.notes[0]


@pytest.mark.parametrize(
    "text", ["x,note,y\n1,cold,2\n2,,3\n3,,1\n4,open,4\n5,,5\n", "x,z,y\n1,1,2\n,2,3\n,3,1\n4,4,4\n,5,5\n"]
)
def test_remarks_and_measurements_keep_their_gaps(text):
    assert sum(column.missing for column in read_text(text).columns) == 3


def test_the_numbers_of_a_plates_columns_are_its_header():
    assert read_text(",1,2,3\n" + lines(lambda i: f"{'ABCDEF'[i]},0.{i},1.{i},0.5")).names[1:] == ("1", "2", "3")


@pytest.mark.parametrize("header", ["day,force (kN)\n,-\n", "day,force（kN）\n", "day,force［kN］\n"])
def test_a_unit_in_the_name_is_found_in_any_brackets_and_over_a_dash(header):
    table = read_text(header + lines(lambda i: f"{i},{i / 2}"))
    assert (len(table), [column.heading.unit for column in table.columns]) == (6, ["", "kN"])
