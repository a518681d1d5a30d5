"""Truncated and scrambled files give a table or one clear sentence."""

import io
import zipfile

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from svr_lab.engine.data.reading import ReadOptions, read_table
from svr_lab.engine.data.reading.options import SEPARATORS
from svr_lab.engine.data.roles import describe_roles, guess_roles
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal

TEXT = 'Trial 4\n\nwhen;site;load\n;;(kN)\n13.03.2021 08:15;"a;b";1.200,5\n14.03.2021 09:00;é;−3\nTotal;;1197,5\n'


def npy():
    stream = io.BytesIO()
    np.save(stream, np.arange(12.0).reshape(4, 3))
    return stream.getvalue()


def workbook():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2, 3])
        sheet.write_column("B1", ["y", 0.5, 1.5, 2.5])
    return stream.getvalue()


FILES = {
    "text": TEXT.encode(),
    "utf-16": TEXT.encode("utf-16"),
    "csv": b"x,y,z\n1,0.5,3\n2,,4e2\n3,1.5,5\n4,2.5,6\n",
    "aligned": b"# x     y  site\n  1   0.5  New York\n  2        Oslo\n  3  12.5  Lima\n",
    "arff": b"@relation r\n@attribute x real\n@attribute 's t' {a,'b c'}\n@attribute d date\n"
    b"@data\n1,a,2021-03-04\n{0 2}\n",
    "libsvm": b"1.5 1:2 3:4e-1\n-2 2:1 # note\n0.5 1:1 2:2\n",
    "jcamp": b"##TITLE=t\n##JCAMP-DX=4\n##FIRSTX=1\n##LASTX=3\n##NPOINTS=3\n##XYDATA=(X++(Y..Y))\n1 5 6 8\n##END=\n",
    "tables": b"A,,B\nx,y,y\n1,<2,3*\n,4,5\n2,6,7\n\nu,v\ns,N\n1,2\n3,4\n5,6 +/- 1\n",
    "npy": npy(),
}
DAMAGE = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 1, 3, 12, 10**6]),
        st.binary(max_size=4) | st.text(',;\t "\n\r#-.:e19{}', max_size=4).map(str.encode),
    ),
    min_size=1,
    max_size=5,
)
OPTIONS = st.sampled_from(
    [ReadOptions(), ReadOptions(table=1), ReadOptions(table=2), ReadOptions(stack=True)]
) | st.builds(
    ReadOptions,
    separator=st.none() | st.sampled_from(list(SEPARATORS)),
    decimal=st.sampled_from([None, "point", "comma"]),
    header=st.sampled_from([None, True, False]),
    transpose=st.sampled_from([None, True, False]),
    first_line=st.none() | st.integers(1, 6),
    known=st.sampled_from([(), (Heading("x"),), (Heading("y", "date"), Heading("x", "category"))]),
)


def damaged(data, damage):
    for place, removed, inserted in damage:
        at = int(place * len(data))
        data = data[:at] + inserted + data[at + removed :]
    return data


def check(path, data, options):
    path.write_bytes(data)
    try:
        table = read_table(path, options)
        assert len(table) > 0 and len(set(table.names)) == len(table.columns) > 0
        assert all(column.values.shape == (len(table),) for column in table.columns)
        assert describe_roles(table, guess_roles(table))
    except Refusal as refusal:
        assert str(refusal).endswith(".") and "\n" not in str(refusal)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "table"


@pytest.mark.parametrize("name", FILES)
def test_every_truncation(path, name):
    for length in range(len(FILES[name])):
        check(path, FILES[name][:length], ReadOptions())


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=150)
@given(damage=DAMAGE, options=OPTIONS)
def test_scrambled(path, name, damage, options):
    check(path, damaged(FILES[name], damage), options)


@settings(max_examples=15)
@given(damage=DAMAGE)
def test_scrambled_workbook(path, damage):
    check(path, damaged(workbook(), damage), ReadOptions())
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook())) as source, zipfile.ZipFile(repacked, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, damaged(source.read(name), damage if "sheet1" in name else []))
    check(path, repacked.getvalue(), ReadOptions())
