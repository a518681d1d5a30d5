import json

import pytest

from svr_lab.engine.cli.app import main


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        status = main(["inspect", str(tmp_path / "table.csv"), *flags])
        return status, *capsys.readouterr()

    return run


LOG = "Trial 4\nZeit;Ort;T\n2021-03-04 08:15:00;a;21,25\n2021-03-04 08:16:00;b;\n2021-03-04 08:17:00;a;1,5\n"


def test_json_reports_the_reading(inspect):
    report = json.loads(inspect(LOG, "--json")[1])
    assert (report["rows"], report["target"], report["inputs"]) == (3, "T", ["Zeit", "Ort"])
    assert [(c["kind"], c["missing"]) for c in report["columns"]] == [("date", 0), ("category", 0), ("number", 1)]
    assert report["columns"][2]["sum"] == 22.75
    assert report["notes"] == ["1 line left out: above the table (line 1)."]


def test_text_shows_the_choice_and_the_lines_left_out(inspect):
    output = inspect(LOG, "--left-out")[1]
    for part in ("3 rows, 3 columns", "1.5 to 21.25", "Target: T. Inputs: Zeit, Ort.", "“Trial 4”"):
        assert part in output


def test_an_ambiguity_names_the_flag_that_settles_it(inspect):
    text = "x;y\n1;1,234\n2;2,000\n"
    status, output, message = inspect(text, "--json")
    assert (status, output, message.count("\n")) == (2, "", 1)
    assert "--decimal comma" in message
    assert json.loads(inspect(text, "--json", "--decimal", "point")[1])["columns"][1]["sum"] == 3234


def test_each_flag_reaches_the_reading(inspect):
    flags = "--json --first-line 2 --no-header --separator bar --date-order mdy --encoding ascii --missing -9"
    output = inspect("skip|1|2\n3/4/2021|7|-9\n3/5/2021|8|5\n", *flags.split(), "--categories", "Column 2")[1]
    day, code, value = json.loads(output)["columns"]
    assert (day["range"][0], code["kind"], value["missing"]) == ("2021-03-04", "category", 1)


def test_an_infinite_sum_is_still_json(inspect):
    assert json.loads(inspect("x,y\n1,inf\n2,3\n", "--json")[1])["columns"][1]["sum"] is None


def test_a_refusal_names_the_flag_that_may_help(inspect):
    status, _, message = inspect("x,T °C\n1,2\n", "--encoding", "ascii")
    assert (status, message.endswith("choose another (--encoding).\n")) == (2, True)


def test_a_project_shows_its_own_table_and_roles(tmp_path, capsys):
    table, project = str(tmp_path / "table.csv"), str(tmp_path / "work.svrlab")
    main(["generate", "--rows", "20", "--output", table])
    main(["fit", table, "--target", "x", "--no-validate", "--save", project])
    capsys.readouterr()
    assert main(["inspect", project, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["format"], report["rows"], report["target"]) == ("project", 20, "x")
