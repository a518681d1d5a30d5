import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import xlsxwriter

from svr_lab.engine.cli.app import main
from svr_lab.engine.data.edits import set_cell_text
from svr_lab.engine.data.reading import read_table, read_text
from svr_lab.engine.data.roles import describe_roles, guess_roles

START = datetime(2021, 3, 24, tzinfo=UTC)
MOMENTS = [START + timedelta(hours=2 * step) for step in range(40)]
SECONDS = [moment.timestamp() for moment in MOMENTS]


def log(header="Date,Time,level", spelling="%Y-%m-%d,%H:%M:%S", moments=MOMENTS):
    rows = (f"{moment:{spelling}},{(moment - START) / timedelta(days=1):.4f}" for moment in moments)
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "spelling", "name"),
    [
        ("Date,Time,level", "%Y-%m-%d,%H:%M:%S", "Date + Time"),
        ("Uhrzeit,Datum,level", "%H:%M,%d.%m.%Y", "Datum + Uhrzeit"),
        ("Date,Time,level", "%m/%d/%Y,%I:%M %p", "Date + Time"),
        ("Date,Time,level", "%d/%m/%Y,%H.%M.%S", "Date + Time"),
        ("a,b,level", "%Y-%m-%d,%H:%M", "a + b"),
    ],
)
def test_a_date_and_a_time_of_day_are_one_input(header, spelling, name):
    table = read_text(log(header, spelling))
    roles = guess_roles(table)
    assert (roles.inputs, roles.target) == ((name,), "level")
    assert table.names[:3] == tuple(header.split(","))
    assert table.column(name).values.tolist() == SECONDS
    assert f"(joined in {name})" in describe_roles(table, roles)


def test_a_workbook_is_joined_too(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        sheet = book.add_worksheet()
        day, clock = book.add_format({"num_format": "yyyy-mm-dd"}), book.add_format({"num_format": "hh:mm"})
        sheet.write_row(0, 0, ["Date", "Time", "level"])
        for row, moment in enumerate(MOMENTS, 1):
            sheet.write_datetime(row, 0, moment.date(), day)
            sheet.write_datetime(row, 1, moment.time(), clock)
            sheet.write(row, 2, row**2)
    assert read_table(tmp_path / "log.xlsx").column("Date + Time").values.tolist() == SECONDS


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,km\n2021-03-01,0:25:10,5\n2021-03-03,0:52:00,10\n2021-03-04,0:31:00,6",
        "Date,Sunrise,sun\n2021-03-01,6:55,5\n2021-03-02,6:53,10\n2021-03-03,6:51,6",
        "Date,Time,level\n2021-03-01,0,5\n2021-03-01,60,10\n2021-03-02,120,6",
        "Date,Time,level\n2021-03-01 08:00,8:00,5\n2021-03-01 09:00,9:00,10\n2021-03-02 08:00,8:00,6",
        "Date,Time\n2021-03-01,6:55\n2021-03-02,6:53\n2021-03-03,6:51",
    ],
)
def test_durations_and_measured_times_stay_apart(text):
    assert len(read_text(text).columns) == text.split("\n")[0].count(",") + 1


def test_the_time_as_the_target_is_not_given_away():
    assert guess_roles(read_text(log()), target="Time").inputs == ("Date", "level")


def test_an_edit_of_a_part_moves_the_moment():
    table = set_cell_text(read_text(log()), 2, "Time", "9000")
    assert table.column("Date + Time").values[1] == SECONDS[1] + 1800


@pytest.mark.parametrize(("flags", "inputs"), [((), ["Date + Time"]), (("--inputs", "Date,Time"), ["Date", "Time"])])
def test_a_file_to_predict_is_read_as_the_fitted_one_was(tmp_path, capsys, flags, inputs):
    data, new, project = (str(tmp_path / name) for name in ("log.csv", "new.csv", "fit.svrlab"))
    (tmp_path / "log.csv").write_text(log())
    (tmp_path / "new.csv").write_text("Time,Date\n3:00,2021-03-25\n")
    assert main(["fit", data, "--kernel", "linear", "--no-validate", "--json", "--save", project, *flags]) == 0
    assert json.loads(capsys.readouterr().out)["inputs"] == inputs
    assert main(["predict", project, new]) == 0
    header, row = (line.split(",") for line in capsys.readouterr().out.splitlines())
    assert header[: len(inputs) + 1] == [*inputs, "prediction"]
    assert ("Date + Time" in header) == (not flags)
    np.testing.assert_allclose(float(row[len(inputs)]), 1.125, atol=0.01)
