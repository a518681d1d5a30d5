"""A clean table's everyday variations give the same result as the clean table."""

import numpy as np
import pytest

from svr_lab.engine.data.reading import ReadOptions, read_source, read_text
from svr_lab.engine.errors import Refusal

NAMES = ["time", "load", "strain"]
ROWS = [["0.5", "1200.25", "-3"], ["1", "1350.5", "4.5"], ["1.5", "980", "5.25"], ["2", "12400.75", "-6.5"]]
VALUES = np.array(ROWS, float)


def written(separator=",", cell=str, header=True):
    rows = [NAMES] * header + [[cell(text) for text in row] for row in ROWS]
    return "".join(separator.join(row) + "\n" for row in rows)


def with_line(line, position):
    lines = written().splitlines()
    return "\n".join([*lines[:position], line, *lines[position:]]) + "\n"


def comma(text):
    return text.replace(".", ",")


def grouped(text):
    return f"{float(text):,}"


def values_of(table):
    return np.column_stack([column.values for column in table.columns])


CLEAN = written()
SAME = {
    "clean": CLEAN,
    "semicolons": written(";"),
    "tabs": written("\t"),
    "bars": written("|"),
    "spaces": written(" "),
    "space after commas": written(", "),
    "aligned": "".join("".join(f"{cell:>12}" for cell in row) + "\n" for row in [NAMES, *ROWS]),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a mark on every line": "".join("\ufeff" + line for line in CLEAN.splitlines(True)),
    "quoted": written(cell='"{}"'.format),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "decimal commas": written(";", comma),
    "decimal commas and tabs": written("\t", comma),
    "decimal commas and spaces": written(" ", comma),
    "quoted decimal commas": written(",", lambda text: f'"{comma(text)}"'),
    "thousands commas": written(",", lambda text: f'"{grouped(text)}"'),
    "thousands points": written(";", lambda text: grouped(text).translate(str.maketrans(",.", ".,"))),
    "thousands spaces": written(";", lambda text: comma(grouped(text).replace(",", "\u202f"))),
    "thousands apostrophes": written(";", lambda text: grouped(text).replace(",", "’")),
    "typographic minus": CLEAN.replace("-", "−"),
    "bracketed negatives": written(cell=lambda text: f"({text[1:]})" if text[0] == "-" else text),
    "fortran exponents": written(" ", lambda text: f"{float(text):.8E}".replace("E", "D")),
    "units in cells": written(";", "{} kg".format),
    "powers of ten": written(cell=lambda text: f"{float(text) * 100:.0f}×10⁻²"),
    "numbers marked as text": written(cell='="{}"'.format),
    "numbers after an apostrophe": written(cell="'{}".format),
    "numbers that touch": "time load strain\n" + "".join("{: .6E}{: .6E}{: .6E}\n".format(*row) for row in VALUES),
    "decimal commas between commas": written(", ", comma),
    "tabs that align the header": written("\t").replace("\t", "\t\t", 2),
    "tabs that align a row": written("\t").replace("980\t", "980\t\t"),
    "whole lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "whole lines in one cell": CLEAN.replace("\n", ";;\n"),
    "rows in brackets": "".join(f"({line}),\n" for line in written(", ").splitlines()),
    "commas in the header only": "# time, load, strain\n" + written(" ", header=False),
    "remark beside the first row": CLEAN.replace("-3\n", "-3,,slope,1.3\n"),
    "remark beside a later row": CLEAN.replace("5.25\n", "5.25,door opened\n"),
    "descriptions": with_line("since the start,on the beam,at the notch", 1),
    "aligned markdown": "time | load | strain\n:---|---:|---:\n" + written(" | ", header=False),
    "row count": CLEAN + "(4 rows)\n",
    "title": "Tensile test 4\n\n" + CLEAN,
    "padded title": "Tensile test,,\n,,\n" + CLEAN,
    "settings": "Operator,Kim\nGain,2.5\nDate,2021-03-04\n" + CLEAN,
    "settings as wide as the table": "".join(f"Gain {n},{n},{n}\n" for n in range(9)) + CLEAN,
    "numbers in the preamble": "Calibration\n1 2 3 4\n5 6 7 8\n\n" + written(" "),
    "long preamble": "".join(f"Setting number {n}: on\n" for n in range(900)) + CLEAN,
    "declared separator": "sep=;\n" + written(";"),
    "group names": "Input,Output,Output\n" + CLEAN,
    "comments": "# logger 2, channel 1, raw\n" + with_line("# paused, 2 s", 3),
    "commented row": with_line("#1.2,3,4", 3),
    "commented header": "# made by hand\n# " + written(" "),
    "commented csv header": "# " + CLEAN,
    "introduced header": "Data: " + written(" "),
    "units": with_line("s,N,%", 1),
    "no units": with_line("-,-,-", 1),
    "ruled": with_line("----------", 1),
    "markdown": "| time | load | strain |\n|---|---|---|\n" + "".join(f"| {' | '.join(row)} |\n" for row in ROWS),
    "empty lines": with_line("", 3) + "\n\n",
    "empty line under the header": with_line("", 1),
    "empty rows": with_line(",,", 2) + ",,\n",
    "remark": with_line("sensor restarted", 2),
    "padded remark": with_line("sensor restarted,,", 2),
    "failed row": with_line("ERR,ERR,ERR", 2),
    "repeated header": with_line("time,load,strain", 2),
    "repeated header after a gap": with_line("\ntime,load,strain", 2),
    "totals": CLEAN + "Total,15931.5,0.25\n",
    "totals in another language": CLEAN + "Razem,15931.5,0.25\n",
    "summaries": CLEAN + "\nMean,3982.9,0.06\nSD,5600,5.7\n",
    "means without a label": CLEAN + "\n1.25,3982.875,0.0625\n",
    "units after a gap": with_line("\ns,N,%", 1),
    "a sentence that starts with a number": written(" ") + "4 rows exported\n",
    "footer": CLEAN + "End of data\nPoints,4\n",
    "second table": CLEAN + "\npeak,at,width\n1,2,3\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_variation_reads_like_the_clean_table(text):
    table = read_text(text)
    assert list(table.names) == NAMES
    np.testing.assert_array_equal(values_of(table), VALUES)


@pytest.mark.parametrize(
    "preamble",
    ["", "Spectrum 4\n", "By,Kim,\nDate,2021-03-04,\nGain,2,\n\n", "Gain: 2\nTitle:\n>>> Begin data <<<\n", "# raw\n"],
)
@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_table_without_a_header_keeps_its_first_row(preamble, separator):
    table = read_text(preamble.replace(">>> Begin data <<<", ">>>>") + written(separator, header=False))
    assert table.names == ("Column 1", "Column 2", "Column 3")
    np.testing.assert_array_equal(values_of(table), VALUES)


def test_a_first_row_with_a_stray_cell_is_not_units():
    table = read_text("x,y\n1,low\n2,0.75\n3,1.25\n")
    assert (table.column("x").values.tolist(), table.column("y").missing) == ([1, 2, 3], 1)


def test_tabs_around_empty_cells_keep_their_places():
    table = read_text("a\tb\tc\n1\t\t3\n4\t5\n\t8\t9\n1\t\t2\n")
    np.testing.assert_array_equal(values_of(table)[:3], [[1, np.nan, 3], [4, 5, np.nan], [np.nan, 8, 9]])


def test_pairs_under_a_title_are_not_one_column_of_decimals():
    assert values_of(read_text("Run 4\n1,20\n2.5,35\n3,41\n")).tolist() == [[1, 20], [2.5, 35], [3, 41]]
    assert "choose that separator" in read_text("Run 4\n1,20\n2,35\n3,41\n").notes[0]


def test_small_counts_that_happen_to_add_up_are_no_total():
    assert len(read_text("x,y\n0,1\n0,1\n0,1\n0,3\n")) == 4


def test_numbered_columns_over_an_index_are_a_header():
    assert read_text(",0,1\n0,0.5,7.5\n1,1.5,8.5\n2,2.5,9.25\n").names == ("Column 1", "0", "1")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a,1,2\na,2,5\na Total,3,7\nb,4,1\nb,5,3\nb Total,9,4\nGrand Total,12,11\n", [1, 2, 4, 5]),
        ("Total,12,11\na,1,2\na,2,5\nb,4,1\nb,5,3\n", [2, 3, 4, 5]),
        ("a,1,2\nb,2,5\nMean,1.5,3.5\nStandard error,0.5,1.5\n", [1, 2]),
        ("a,1,2\nb,2,5\ntotal nitrogen,4,9\na,5,3\n", [1, 2, 3, 4]),
        ("Ann,1,2\nBob,2,5\nMax,4,1\n", [1, 2, 3]),
        ("raw,1,2\nraw,2,5\nmean,4,1\nmean,5,3\n", [1, 2, 3, 4]),
    ],
)
def test_totals_are_told_from_categories(text, kept):
    table = read_text("group,x,y\n" + text)
    assert table.row_numbers.tolist() == kept
    assert any("left out" in note for note in table.notes) == (len(kept) < text.count("\n"))
    group = table.column("group")
    assert [group.heading.levels[int(code)] for code in group.values] == [
        text.splitlines()[row - 1].split(",")[0] for row in kept
    ]


def test_a_long_block_of_numbers_in_the_preamble_is_not_the_table():
    table = read_text("".join(f"{n},{n}.125\n" for n in range(400)) + CLEAN + written(header=False) * 500)
    assert (list(table.names), len(table)) == (NAMES, 2004)


def test_every_line_left_out_is_counted_and_shown():
    reading = read_source("Title\n" + with_line("1,2,3,4,5", 3) + "# end\n")
    assert [(line.line, line.text) for line in reading.left_out] == [(1, "Title"), (5, "1,2,3,4,5"), (8, "# end")]
    assert reading.left_out_count == 3
    assert "1 line left out: more than the table's 3 cells (line 5)." in reading.table.notes


@pytest.mark.parametrize("units", ["s,N,mm/mm", "(s),(N),(mm/mm)", "[s],[N],[mm/mm]"])
def test_units_reach_the_labels(units):
    labels = [column.heading.label for column in read_text(with_line(units, 1)).columns]
    assert labels == ["time (s)", "load (N)", "strain (mm/mm)"]


def test_a_unit_in_a_name_is_not_repeated():
    heading = read_text("Time (s),Force [kN]\n1,2\n3,4\n").columns[1].heading
    assert (heading.label, heading.unit) == ("Force [kN]", "kN")


def test_spaced_names_over_aligned_columns():
    for header in ("Time (s) Force (N)", "Time (s)    Force (N)"):
        assert read_text(f"{header}\n  0.5   12\n  1.5   14\n").names == ("Time (s)", "Force (N)")


def test_a_gap_in_aligned_text_does_not_shift_its_row():
    table = read_text("site        x     y\nNew York  1.5   2.5\nOslo            3.5\nLima      2.5   4.5\n")
    assert table.columns[0].heading.levels == ("New York", "Oslo", "Lima")
    np.testing.assert_array_equal(values_of(table)[:, 1:], [[1.5, 2.5], [np.nan, 3.5], [2.5, 4.5]])


def test_a_short_row_of_unaligned_text_is_left_out():
    reading = read_source("x y z\n1 20 3\n400 5\n6 7 80\n9 1 2\n")
    assert len(reading.table) == 3
    assert [line.text for line in reading.left_out] == ["400 5"]


def test_short_rows_end_in_missing_cells():
    table = read_text("x,y,note\n1,2\n3,4,odd\n5,6\n")
    assert table.names == ("x", "y", "note")
    assert [column.missing for column in table.columns] == [0, 0, 2]


def test_settings_beside_the_rows_stay_out_of_their_way():
    table = read_text("Gain,2,,0.1,5,\nMode,AC,,0.2,6,\n" + "".join(f",,,0.{n},{n},\n" for n in range(3, 9)))
    assert len(table.columns) == 5
    assert table.columns[4].values.tolist() == [5, 6, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("header", ["900,902,904,906", "900,902,904,fat", "0,1,2,3"])
def test_numbers_can_be_names(header):
    rows = np.random.default_rng(0).random((6, 4)).round(4)
    table = read_text(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert ",".join(table.names) == header
    np.testing.assert_array_equal(values_of(table), rows)


@pytest.mark.parametrize("header", ["10 mm,20 mm", "% fat,% water", "# of cells,y", "Temp:,Load:", "m,s"])
def test_unusual_names(header):
    assert ",".join(read_text(header + "\n1,2\n3,4\n5\n").names) == header


def test_years_can_be_names():
    assert read_text("land,2019,2020\nA,1.5,2.5\nB,3.5,4.5\nC,1,2\n").names == ("land", "2019", "2020")


def test_a_space_in_a_label_is_no_separator():
    assert read_text("Sample 1,5\nSample 2,6\n").columns[1].values.tolist() == [5, 6]


def test_row_names_without_a_name_do_not_shift_the_header():
    table = read_text('"x" "y"\n"1" 0.5 7\n"2" 0.25 8\n"3" 0.75 9\n')
    assert table.names == ("Column 1", "x", "y")


def test_unquoted_decimal_commas_between_commas_are_refused():
    with pytest.raises(Refusal, match="names 2 columns but the rows have 4 cells"):
        read_text("x,y\n1,5,2,5\n3,5,4,5\n")


def test_repeated_and_empty_names_become_distinct():
    assert read_text("x,x,,y\n1,2,3,4\n5,6,7,8\n").names == ("x", "x (2)", "Column 3", "y")


def test_a_quoted_cell_may_hold_separators_and_line_breaks():
    table = read_text('site,x\n"a, ""b""\nc",1\nd,2\n')
    assert table.columns[0].heading.levels == ('a, "b" c', "d")


def test_an_unclosed_quote_swallows_no_rows():
    assert read_text('x,site\n1,a\n2,"b\n3,c\n4,d\n').columns[0].values.tolist() == [1, 2, 3, 4]


def test_a_last_row_is_totals_only_if_it_must_be():
    assert len(read_text("x,y\n0,0\n1,2\n2,4\n3,6\n")) == 4
    assert len(read_text("kind,y\ntotal,1\npart,2\ntotal,7\n")) == 3
    assert len(read_text("x,y\n1,5\n2,6\n3,7\n4,8\n,26\n")) == 4
    table = read_text("site,y\na,5\nb,6\nc,7\nAll sites,18\n")
    assert table.columns[0].heading.levels == ("a", "b", "c")


def test_options_override_what_would_be_found():
    assert read_text("1,2\n3,4\n5,6\n", ReadOptions(header=True)).names == ("1", "2")
    assert len(read_text("oops,2\n3,4\n5,6\n", ReadOptions(header=False))) == 3
    assert read_text("1,5\n2,5\n", ReadOptions(separator="semicolon")).columns[0].values.tolist() == [1.5, 2.5]
    second = read_text(SAME["second table"], ReadOptions(first_line=7))
    assert (second.names, len(second)) == (("peak", "at", "width"), 1)
    assert values_of(read_text(CLEAN, ReadOptions(first_line=4))).tolist() == VALUES[2:].tolist()
    with pytest.raises(Refusal, match="no table from line 50 on"):
        read_text(CLEAN, ReadOptions(first_line=50))
