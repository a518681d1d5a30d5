"""Encodings, workbooks, ARFF, LIBSVM and .npy, and what is refused."""

import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest
import xlsxwriter
from sklearn.datasets import dump_svmlight_file

from svr_lab.engine.data.reading import ReadOptions, limits, read_source, read_table, read_text, source
from svr_lab.engine.data.roles import guess_roles
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress


def saved(folder, data, name="table.csv"):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("T (°C)", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *((name, "utf-8") for name in ("ε", "€", "Teë Lâbü", "✅", "温度")),
        ("plain", "utf-16-le"),
    ],
)
def test_usual_encodings_need_no_option(tmp_path, name, encoding):
    table = read_table(saved(tmp_path, f"x,{name}\n1,2\n3,4\n".encode(encoding)))
    assert table.column(name).values.tolist() == [2, 4]


def test_a_letter_far_into_a_large_file_decides_the_encoding(tmp_path):
    for encoding in ("utf-8", "cp1252", "utf-16"):
        path = saved(tmp_path, ("x,site\n" + f"1,{'a' * 200}\n" * 4000 + "2,Zürich\n").encode(encoding))
        assert read_table(path).column("site").heading.levels[1] == "Zürich"


def test_text_past_the_opening_is_decoded_alike_or_refused(tmp_path, monkeypatch):
    for length in range(40, 64, 4):
        monkeypatch.setattr(source, "OPENING_BYTES", length)
        for encoding in ("utf-8", "utf-16"):
            path = saved(tmp_path, ("x,site\n" + "1,東京都\n" * 20).encode(encoding))
            assert read_table(path).column("site").heading.levels == ("東京都",)
    with pytest.raises(Refusal, match="choose another"):
        read_table(saved(tmp_path, ("x,site\n" + "1,Bern\n" * 20 + "2,Zürich\n").encode("cp1252")))


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("时间(s),温度(℃),压力(kPa)", "gbk"),
        ("日期,測站,雨量", "big5"),
        ("測定日時,荷重(N),変位(mm)", "cp932"),
        ("시간,온도,압력", "cp949"),
        ("Время,Масса (кг),Давление", "cp1251"),
        ("Čas,Síla,Napětí", "cp1250"),
        ("Durée,T (°C),Größe (µm)", "cp1252"),
    ],
)
def test_letters_stay_intact_above_many_rows_of_digits(tmp_path, header, encoding):
    path = saved(tmp_path, (header + "\n" + "1.5,20.25,300\n" * 2000).encode(encoding))
    assert ",".join(read_table(path).names) == header


def test_bytes_of_no_usual_encoding_cost_no_rows(tmp_path):
    table = read_table(saved(tmp_path, b"#Up to 80\x9bC\nT/\x9bC;y\n" + b"1.5;2.5\n" * 300))
    assert (len(table), table.names[1]) == (300, "y")


def test_another_encoding_is_announced_and_can_be_chosen(tmp_path):
    path = saved(tmp_path, "x,Сила\n1,2\n3,4\n".encode("koi8-r"))
    assert "choose another encoding" in read_table(path).notes[-1]
    assert read_table(path, ReadOptions(encoding="koi8-r")).names == ("x", "Сила")
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(Refusal, match=f"not text in an encoding named “{encoding}”"):
            read_table(path, ReadOptions(encoding=encoding))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"x,y\n", "no rows of data"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"\x93NUMPY cut short", "damaged"),
        (b"<html><table>\n<tr><td>1</td></tr>\n</table>", "HTML"),
        (b'[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "JSON"),
    ],
    ids=range(9),
)
def test_bad_files_get_one_sentence(tmp_path, data, message):
    with pytest.raises(Refusal, match=message):
        read_table(saved(tmp_path, data))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(Refusal, match="can't be read"):
            read_table(path)


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("About").write_column("A1", ["A cover sheet", "Version", 2])
        sheet = book.add_worksheet("Data")
        sheet.write("C2", "Trial 7")
        sheet.write_row("C4", ["when", "site\nname", "load"])
        for row, (site, load) in enumerate([("a", 1.234), ("b", 2.345), ("a", "3,5"), ("b", 0.1 + 0.7)]):
            sheet.write_datetime(4 + row, 2, datetime(2021, 3, 4 + row, 8), book.add_format({"num_format": "d/m/yy"}))
            sheet.write_row(4 + row, 3, [site, load])
        sheet.write_row("C9", ["Total", "", 7.879])
        small = book.add_worksheet("Small")
        small.write_column("A1", ["u", 1, 2])
        book.add_worksheet("Blank")
    return tmp_path / "book.xlsx"


def test_a_workbook_opens_on_its_sheet_of_data(workbook):
    reading = read_source(workbook)
    table = reading.table
    assert (reading.found["sheet"], reading.sheets) == ("Data", ("About", "Data", "Small", "Blank"))
    assert table.names == ("when", "site name", "load")
    assert table.column("when").values[0] == datetime(2021, 3, 4, 8, tzinfo=UTC).timestamp()
    assert table.column("load").values.tolist() == [1.234, 2.345, 3.5, 0.1 + 0.7]
    assert [line.line for line in reading.left_out] == [1, 2, 3, 9]


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    for sheet in ("Small", "3"):
        assert read_table(workbook, ReadOptions(sheet=sheet)).column("u").values.tolist() == [1, 2]
    for sheet, message in (("Other", "no sheet “Other”; it has “About”"), ("Blank", "is empty")):
        with pytest.raises(Refusal, match=message):
            read_table(workbook, ReadOptions(sheet=sheet))


def test_an_opendocument_sheet(tmp_path):
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [word.format("x") + word.format("y"), *(number.format(x) + number.format(x / 4) for x in (1, 2))]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
        )
    assert read_table(tmp_path / "book.ods").column("y").values.tolist() == [0.25, 0.5]


def test_a_stray_cell_in_the_far_corner_is_refused_without_a_crash(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)
    with pytest.raises(Refusal, match="too large"):
        read_table(tmp_path / "far.xlsx")


def test_reading_a_workbook_can_be_stopped(workbook):
    progress = Progress()
    progress.stop()
    with pytest.raises(Stopped):
        read_table(workbook, progress=progress)


def test_arff():
    table = read_text(
        "% weather\n@RELATION days\n@attribute 'wind speed' real\n@attribute sky {3, 'part, cloud', 1}\n"
        '@attribute day date "dd/MM/yyyy"\n@attribute remark string\n@attribute rain numeric\n@data\n'
        "1.234, 1, 03/04/2021, 'it\\'s dry', 0\n% a comment\n?,'part, cloud',04/04/2021,?,2.5 % wet\n"
        "{0 7, 2 ?, 3 'a b'}\n1,2\n"
    )
    assert [column.heading.kind for column in table.columns] == ["number", "category", "date", "category", "number"]
    np.testing.assert_array_equal(table.column("wind speed").values, [1.234, np.nan, 7])
    assert table.column("sky").values.tolist() == [2, 1, 0]
    assert table.column("day").values[0] == datetime(2021, 4, 3, tzinfo=UTC).timestamp()
    assert table.column("remark").heading.levels == ("it's dry", "a b")
    assert table.column("rain").values.tolist() == [0, 2.5, 0]
    assert table.notes == ("1 line left out: not one value for each attribute (line 13).",)


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(tmp_path, zero_based):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(20, 6)) * (rng.random((20, 6)) < 0.4), rng.normal(size=20)
    dump_svmlight_file(x, y, str(tmp_path / "sparse"), zero_based=zero_based, comment="made for a test")
    table = read_table(tmp_path / "sparse")
    np.testing.assert_allclose(np.column_stack([c.values for c in table.columns]), np.column_stack([y, x]), rtol=1e-14)
    assert guess_roles(table).target == "label"


def test_libsvm_rows_to_predict_get_all_the_models_features():
    assert read_text("0 1:5\n", ReadOptions(known=(Heading("x3"),))).column("x3").values.tolist() == [0]


def test_times_of_day_are_not_libsvm():
    assert read_source("1.5 08:15\n2.5 08:30\n").format == "text"


def test_npy(tmp_path):
    path = tmp_path / "array.npy"
    np.save(path, np.asfortranarray(np.arange(6, dtype=">i2").reshape(3, 2)))
    assert read_table(path).columns[1].values.tolist() == [1, 3, 5]
    np.save(path, np.array([("1970-01-02", "b", 1.5)], [("day", "M8[D]"), ("site", "U3"), ("y", "f4")]))
    assert [(c.heading.kind, c.values[0]) for c in read_table(path).columns] == [
        ("date", 86400),
        ("category", 0),
        ("number", 1.5),
    ]
    for array, message in (
        (np.zeros((2, 2, 2)), "shape"),
        (np.array([{}]), "objects"),
        (np.ones(2, complex), "complex"),
    ):
        np.save(path, array)
        with pytest.raises(Refusal, match=message):
            read_table(path)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(Refusal, match="301 MB, and the limit is 300 MB"):
        read_table(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    with pytest.raises(Refusal, match="unpacks to 301 MB"):
        read_table(tmp_path / "big.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (("1," * limits.MAX_COLUMNS + "1\n") * 2, "10,001 columns"),
        ("1 999999999:1\n", "columns"),
        ("1,2\n" * 5_000_001, "5,000,001 rows"),
        ("1 9000:1\n" * 6000, "cells"),
        ("1," * limits.MAX_LINE_LENGTH, "a line of more than"),
    ],
    ids=["columns", "features", "rows", "cells", "line"],
)
def test_tables_past_the_limits_are_refused(text, message):
    with pytest.raises(Refusal, match=message):
        read_text(text)
