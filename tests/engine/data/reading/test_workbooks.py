"""A workbook's number formats, merged cells, hidden rows and formulas."""

import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import xlsxwriter

from svr_lab.engine.data.reading import ReadOptions, read_source, read_table
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal

DAY = 86_400
ROWS = 12
# Each format with values that it shows in full, since a CSV holds only the digits that are shown.
FORMATS = {
    "General": lambda whole: whole / 100,
    "0.00": lambda whole: whole / 100,
    "#,##0.00": lambda whole: whole * 1.25,
    "#,##0.00;(#,##0.00)": lambda whole: whole * 1.25,
    "0.000E+00": lambda whole: whole * 1e-9,
    "0%": lambda whole: whole / 100,
    "0.00%": lambda whole: whole / 10_000,
    '0.0"%"': lambda whole: whole / 10,
    '"$"#,##0.00': lambda whole: whole * 1.25,
    "#,##0.00\\ [$€-407];[Red]-#,##0.00\\ [$€-407]": lambda whole: whole * 1.25,
    '0.0 "kg"': lambda whole: whole / 10,
    "yyyy-mm-dd": lambda whole: 44_000 + whole,
    "d mmm yyyy": lambda whole: 44_000 + whole,
    "yyyy-mm-dd hh:mm:ss": lambda whole: 44_000 + whole * 601 / DAY,
    "h:mm:ss": lambda whole: abs(whole) * 17 / DAY,
    "h:mm:ss AM/PM": lambda whole: abs(whole) * 17 / DAY,
    "[h]:mm:ss": lambda whole: whole * 601 / DAY,
    "[h]:mm": lambda whole: whole * 60 / DAY,
    "mm:ss.0": lambda whole: abs(whole) / 2 / DAY,
    "BOOLEAN": lambda whole: bool(whole % 2),
}
SEEDS = range(4)


def write_random_sheet(path, seed):
    """The seeds share the formats out among them. Each sheet has merged labels, and some a merged header."""
    rng = np.random.default_rng(seed)
    codes = np.random.default_rng(0).permutation(list(FORMATS))[seed :: len(SEEDS)]
    top, left, run, tiered = int(rng.integers(3)), int(rng.integers(3)), int(rng.choice([2, 3, 4])), seed % 2
    first = top + 1 + tiered
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, 20, 30)
        if tiered:
            sheet.merge_range(top, left, top + 1, left, "batch")
            sheet.merge_range(top, left + 1, top, left + len(codes), "Result")
        else:
            sheet.write(top, left, "batch")
        for row in range(0, ROWS, run):
            sheet.merge_range(first + row, left, first + row + run - 1, left, "")
            sheet.write(first + row, left, 2.5 * row + 1 if seed < 2 else f"lot {'abcdefghijkl'[row]}")
        for column, code in enumerate(codes, left + 1):
            sheet.write(first - 1, column, f"kind {'uvwxyz'[column - left - 1]}")
            style = None if code == "BOOLEAN" else book.add_format({"num_format": code})
            sheet.write_column(first, column, map(FORMATS[code], rng.integers(-4000, 4000, ROWS).tolist()), style)


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    books = [folder / f"{seed}.xlsx" for seed in SEEDS]
    for seed, path in zip(SEEDS, books, strict=True):
        write_random_sheet(path, seed)
    books.append(hidden_rows_book(folder / "hidden.xlsx"))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    for kind in ("csv:Text - txt - csv (StarCalc):44,34,76,1,,1033", "ods", "xls"):
        command = ["soffice", profile, "--headless", "--convert-to", kind, *books]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    return folder


needs_calc = pytest.mark.skipif(shutil.which("soffice") is None, reason="needs LibreOffice")


@needs_calc
@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_workbook_and_the_csv_saved_from_it_give_the_same_table(converted, seed, kind):
    book, text = (read_table(converted / f"{seed}.{ending}") for ending in (kind, "csv"))
    assert len(book) == ROWS and book.names[0] == "batch" and not any(column.missing for column in book.columns)
    assert [column.heading for column in book.columns] == [column.heading for column in text.columns]
    for ours, theirs in zip(book.columns, text.columns, strict=True):
        np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-13, err_msg=ours.name)


def one_column(path, values, codes):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        for row, (value, code) in enumerate(zip(values, codes, strict=True), 1):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))
            sheet.write(row, 1, row % 3 + 0.5)
    return read_table(path).column("x")


@pytest.mark.parametrize("code", ["h:mm", "h:mm:ss", "[h]:mm", "mm:ss"])
def test_durations_keep_their_sign_and_their_days(tmp_path, code):
    hours = np.array([-30, -1, 0, 5.5, 24, 51])
    found = one_column(tmp_path / "t.xlsx", hours / 24, [code] * 6)
    assert (found.heading.unit, found.values.tolist()) == ("s", (3600 * hours).tolist())


def test_a_percentage_keeps_the_digits_that_its_format_hides(tmp_path):
    assert one_column(tmp_path / "t.xlsx", [0.07, 0.12345, 1.5], ["0%"] * 3).values.tolist() == [7, 12.345, 150]


@pytest.mark.parametrize("formatted", [1, 6, 11])
def test_a_column_that_is_formatted_only_in_part_keeps_one_scale(tmp_path, formatted):
    values, plain = np.arange(20, 32) / 100, ["General"] * (12 - formatted)
    np.testing.assert_allclose(one_column(tmp_path / "t.xlsx", values, ["0%"] * formatted + plain).values, 100 * values)
    np.testing.assert_allclose(one_column(tmp_path / "t.xlsx", values, ["$0.00"] * formatted + plain).values, values)


def test_merged_cells_fill_their_rows_and_name_their_columns(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, text in (("A1:E1", "Report"), ("A2:A4", "Load"), ("B2:D2", "Wear"), ("B3:B4", "Hub")):
            sheet.merge_range(cells, text)
        for cells, text in (("C3:D3", "Rim"), ("E2:E4", "Oil"), ("E5:E8", "dry"), ("E9:E10", "wet")):
            sheet.merge_range(cells, text)
        sheet.write_row("C4", ["inner", "outer"])
        for row, values in enumerate(np.random.default_rng(0).random((6, 4)), 4):
            sheet.write_row(row, 0, values)
    table = read_table(tmp_path / "t.xlsx")
    assert table.names == ("Load", "Wear Hub", "Wear Rim inner", "Wear Rim outer", "Oil")
    assert table.column("Oil").values.tolist() == [0, 0, 0, 0, 1, 1]


def hidden_rows_book(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", *range(8)])
        sheet.write_column("B1", ["y", 99, 1, 2, 99, 4, 5, 6, 99])
        for row in (1, 4, 8, 30):
            sheet.set_row(row, options={"hidden": True})
    return path


def check_hidden_rows(path):
    table = read_table(path)
    assert len(table) == 8 and "3 hidden rows (lines 2, 5, 9)" in table.notes[0]
    reading = read_source(path, ReadOptions(skip_hidden=True))
    assert (reading.table.names, reading.table.column("y").values.tolist()) == (("x", "y"), [1, 2, 4, 5, 6])
    assert reading.table.notes == ("3 lines left out: hidden in the sheet (lines 2, 5, 9).",)


def test_hidden_rows_are_noted_and_can_be_skipped(tmp_path):
    check_hidden_rows(hidden_rows_book(tmp_path / "t.xlsx"))


@needs_calc
@pytest.mark.parametrize("kind", ["ods", "xls"])
def test_hidden_rows_in_the_other_formats(converted, kind):
    check_hidden_rows(converted / f"hidden.{kind}")


def formulas_book(path, results):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["a", "b", "y"])
        for row, result in enumerate(results, 1):
            sheet.write_row(row, 0, [row, row % 3])
            sheet.write_formula(row, 2, f"=A{row + 1}*B{row + 1}", None, result)
    return path


@pytest.mark.parametrize("placeholder", ["", 0])
def test_a_column_of_formulas_without_values_is_refused_with_the_cause(tmp_path, placeholder):
    path = formulas_book(tmp_path / "t.xlsx", [placeholder] * 5)
    with pytest.raises(Refusal, match="5 formulas with no saved value, as in cell C2"):
        read_table(path)
    assert len(read_table(path, ReadOptions(known=(Heading("a"),)))) == 5


def test_one_formula_without_a_value_is_noted_and_a_computed_zero_is_not(tmp_path):
    table = read_table(formulas_book(tmp_path / "t.xlsx", [1, 4, 0, "", 10]))
    np.testing.assert_array_equal(table.column("y").values, [1, 4, 0, np.nan, 10])
    assert "1 formula with no saved value, as in cell C5" in table.notes[0]


def test_formulas_that_wait_below_the_table_are_not_missing_values(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["a", "y"])
        sheet.write_column("A2", [1, 2, 3])
        for row in range(1, 50):
            sheet.write_formula(row, 1, f'=IF(A{row + 1}="","",2*A{row + 1})', None, 2 * row if row <= 3 else "")
    table = read_table(path)
    np.testing.assert_array_equal(table.column("y").values, [2, 4, 6])
    assert not table.notes


def test_cells_need_no_references_and_may_have_a_prefix(tmp_path):
    one_column(tmp_path / "t.xlsx", [0.25, 0.5], ["0%"] * 2)
    rows = "".join(f'<x:row><x:c><x:v>{n}</x:v></x:c><x:c s="1"><x:v>0.{n}</x:v></x:c></x:row>' for n in (1, 3, 4))
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<x:worksheet xmlns:x="{space}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    with zipfile.ZipFile(tmp_path / "t.xlsx") as source, zipfile.ZipFile(tmp_path / "bare.xlsx", "w") as bare:
        for name in source.namelist():
            bare.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    assert read_table(tmp_path / "bare.xlsx").columns[1].values.tolist() == [10, 30, 40]


def test_rows_to_predict_come_from_the_sheet_that_names_the_inputs(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for name, first in (("Log", "time"), ("New", "dose")):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", [first, 1, 2, 3])
            sheet.write_column("B1", ["y", 5, 7, 6])
    assert read_source(tmp_path / "t.xlsx", ReadOptions(known=(Heading("dose"),))).found["sheet"] == "New"


def test_values_are_still_read_when_the_formats_are_not(tmp_path):
    hidden_rows_book(tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as source, zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd:
        for name in source.namelist():
            odd.writestr(name, source.read(name) + b"\x01" * name.endswith("styles.xml"))
    table = read_table(tmp_path / "odd.xlsx")
    assert len(table) == 8 and "formats could not be read" in table.notes[0]
