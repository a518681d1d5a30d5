"""The finer rules of ARFF, LIBSVM, JCAMP-DX and .npy."""

from datetime import UTC, datetime

import numpy as np
import pytest

from svr_lab.engine.data.reading import ReadOptions, read_source, read_table, read_text
from svr_lab.engine.data.roles import Roles, guess_roles
from svr_lab.engine.errors import Refusal


def arff(attributes, rows):
    return read_text("@relation r\n" + "".join(f"@attribute {each}\n" for each in attributes) + "@data\n" + rows)


def test_each_arff_date_is_read_as_it_is_declared():
    spellings = {"dd/MM/yyyy": "04/05/2019", "MM/dd/yyyy": "05/04/2019", "yyyy-dd-MM": "2019-04-05"}
    spellings |= {"yyyyMMdd": "20190504", "yyyy-MM-dd'T'HH:mm:ssZ": "2019-05-04T02:00:00+0200", "yyyy D": "'2019 124'"}
    table = arff([f'd{n} date "{form}"' for n, form in enumerate(spellings)], ",".join(spellings.values()))
    assert {column.values[0] for column in table.columns} == {datetime(2019, 5, 4, tzinfo=UTC).timestamp()}
    assert arff(["d date yyyy"], "1971\n").column("d").values[0] == 365 * 86_400


def test_an_arff_date_in_another_spelling_is_not_guessed():
    table = arff(['d date "yyyy-dd-MM"'], "2019-04-05\n2019-05-20\n")
    assert table.column("d").missing == 1 and "2019-05-20" in table.notes[0]
    with pytest.raises(Refusal, match="attribute “d” has the date format “yyyy-ww”"):
        arff(['d date "yyyy-ww"'], "2019-04\n")


def test_arff_rows_as_weka_reads_them():
    rows = "1 u 2.5\n2,v,3.5,{3}\n{0 3, 1 v} % checked\n{0 4, 2 5.5}, {0.5}\n5\t'v' ?\n"
    table = arff(["x real", "c {u,v}", "y real"], rows)
    expected = [[1, 2, 3, 4, 5], [0, 1, 1, 0, 1], [2.5, 3.5, 0, 5.5, np.nan], [1, 3, 1, 0.5, 1]]
    np.testing.assert_array_equal([column.values for column in table.columns], expected)
    assert table.column("c").heading.levels == ("u", "v")
    assert guess_roles(table) == Roles("y", ("x", "c"), weights="Row weight")


def test_a_precomputed_kernel_is_refused_and_features_from_zero_are_not():
    with pytest.raises(Refusal, match="precomputed kernel"):
        read_text("1.5 0:2 1:5 2:9\n2.5 0:1 1:7 2:5\n")
    assert read_text("1.5 0:0.5 1:5 2:9\n2.5 0:1 1:7 2:5\n").names == ("label", "x0", "x1", "x2")


def spectrum(data, points=7, title="film"):
    labels = f"##XUNITS=1/CM\n##YUNITS=ABSORBANCE\n##YFACTOR=0.5\n##FIRSTX=10\n##LASTX=16\n##NPOINTS={points}\n"
    return f"##TITLE={title}\n##JCAMP-DX=4.24 $$ a remark\n{labels}##XYDATA=(X++(Y..Y))\n{data}\n##END=\n"


@pytest.mark.parametrize("data", ["10 1 2 3 3\n14 2 1 2", "10+1+2+3+3+2+1+2", "10ABCCBAB", "10AJT%jT\n15AJ"])
def test_jcamp_dx_in_each_packing(data, capsys):
    x, y = read_text(spectrum(data)).columns
    assert (x.values.tolist(), (2 * y.values).tolist()) == (list(range(10, 17)), [1, 2, 3, 3, 2, 1, 2])
    assert (x.heading.label, y.heading.label, capsys.readouterr().out) == ("x (1/cm)", "y (absorbance)", "")


def test_linked_spectra_can_be_chosen():
    blocks = spectrum("10 1 2 3 4 5 6 7") + spectrum("10 2 2 2 2 2 2 8", title="glass")
    text = f"##TITLE=both\n##JCAMP-DX=5\n##DATA TYPE=LINK\n{blocks}##END=\n"
    assert read_source(text).tables == ("film, 7 points", "glass, 7 points")
    assert read_text(text, ReadOptions(table=2)).column("y").values[-1] == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spectrum("10 1 2 3"), "fails its own checks"),
        (spectrum("10 1 ! 3"), "damaged"),
        (spectrum("10 1", 10**12), "the limit is"),
        ("##TITLE=t\n##JCAMP-DX=5\n##END=\n", "has no XYDATA"),
    ],
)
def test_bad_jcamp_dx_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        read_text(text)


def test_npy_with_hundreds_of_fields(tmp_path):
    np.save(tmp_path / "wide.npy", np.ones(3, [(f"channel_{n}", float) for n in range(700)]))
    assert read_table(tmp_path / "wide.npy").names[-1] == "channel_699"
