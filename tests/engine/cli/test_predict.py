import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import open_project

X = np.linspace(-1, 1, 60)
NOISE = np.random.default_rng(0).normal(size=60)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fit(capsys):
    def run(columns, *flags):
        lines = [columns, *zip(*columns.values(), strict=True)]
        Path("data.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
        assert main(["fit", "data.csv", "--save", "fit.svrlab", "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def predict(capsys):
    """The rows written, or with `refused` the sentence."""

    def run(text, *flags, refused=False):
        Path("new.csv").write_text(text)
        status = main(["predict", "fit.svrlab", "new.csv", *flags])
        out, err = capsys.readouterr()
        assert status == (2 if refused else 0), err
        if refused:
            assert (out, err.count("\n")) == ("", 1)
        return err if refused else list(csv.DictReader(io.StringIO(out)))

    return run


def test_an_extrapolation_is_marked(fit, predict):
    fit({"x": X, "y": X**2 + 0.01 * NOISE}, "--no-validate")
    inside, outside = predict("x\n0.5\n2\n")
    assert list(inside) == ["x", "prediction", "note"]
    assert float(inside["prediction"]) == pytest.approx(0.25, abs=0.02)
    assert inside["note"] == ""
    assert "extrapolation" in outside["note"].lower()


def test_the_error_shown_is_the_one_recomputed_from_the_predictions(fit, predict):
    y = 1000 + X + 0.05 * NOISE
    fit({"x": X, "y": y}, "--no-validate")
    predicted = np.array([float(row["prediction"]) for row in predict(Path("data.csv").read_text())])
    saved = open_project("fit.svrlab").result.fit
    assert predicted.tolist() == saved.model.predict(X[:, None]).tolist()
    assert np.sqrt(np.mean((predicted - y) ** 2)) == pytest.approx(saved.rmse, rel=1e-6)
    assert saved.rmse == pytest.approx(0.05, rel=0.3)


def test_columns_are_matched_by_name_and_a_missing_one_is_named(fit, predict):
    fit({"a": X, "=b": NOISE, "y": 10 * X + NOISE}, "--no-validate")
    (row,) = predict("other,=b,a\ntext,1,0.2\n")
    assert list(row)[:2] == ["a", "'=b"]
    assert float(row["prediction"]) == pytest.approx(3, abs=0.01)
    assert predict("'=b,a\n1,0.2\n")[0]["prediction"] == row["prediction"]
    assert "needs the column “=b”" in predict("a,y\n1,2\n", refused=True)


@pytest.mark.parametrize(
    "text", ["x\n0.1\n\n0.3\n", "x,z\n0.1,1\n,2\n0.3,3\n", "x\n0.1\noops\n0.3\n", "x\n0.1\ninf\n0.3\n"]
)
def test_a_row_without_its_input_stays_and_says_why(fit, predict, text):
    fit({"x": X, "y": X + 0.01 * NOISE})
    first, second, third = predict(text, "--interval", "0.9")
    assert (second["prediction"], second["lower"], second["upper"]) == ("", "", "")
    assert "“x”" in second["note"]
    assert [float(row["prediction"]) for row in (first, third)] == pytest.approx([0.1, 0.3], abs=0.02)


def test_categories_are_matched_by_text_and_an_unknown_one_is_named(fit, predict):
    kinds = np.array(["1", "2", "brass"] * 20)
    fit({"x": X, "kind": kinds, "y": X + 5 * (kinds == "2") + 0.01 * NOISE}, "--no-validate", "--categories", "kind")
    assert [float(row["prediction"]) for row in predict("x,kind\n0,2\n0,1\n")] == pytest.approx([5, 0], abs=0.05)
    (unknown,) = predict("x,kind\n0,zinc\n")
    assert unknown["kind"] == "zinc"
    assert 0 < float(unknown["prediction"]) < 5
    assert "“zinc” is a new level of “kind”" in unknown["note"]


def test_dates_go_in_and_come_out_as_dates(fit, predict):
    fit({"day": [f"2021-03-{day:02}" for day in range(1, 21)], "y": np.arange(20.0)}, "--no-validate")
    inside, outside = predict("day\n2021-03-04 12:00:00\n2022-01-01 00:00:00\n")
    assert inside["day"] == "2021-03-04 12:00:00"
    assert float(inside["prediction"]) == pytest.approx(3.5, abs=0.01)
    assert "2021-03-01 to 2021-03-20" in outside["note"]


def test_a_project_saved_without_validation_gives_the_same_intervals(fit, predict):
    columns = {"x": X, "y": X + 0.1 * NOISE}
    fit(columns)
    (row,) = predict("x\n0\n", "--interval", "0.95")
    assert list(row) == ["x", "prediction", "lower", "upper", "note"]
    assert float(row["upper"]) - float(row["lower"]) == pytest.approx(2 * 1.96 * 0.1, rel=0.35)
    fit(columns, "--no-validate")
    saved = Path("fit.svrlab").read_bytes()
    assert predict("x\n0\n", "--interval", "0.95") == [row]
    assert Path("fit.svrlab").read_bytes() == saved


@pytest.mark.parametrize(("level", "cause"), [("95", "between 0 and 1"), ("nan", "between")])
def test_a_level_that_cannot_be_given_is_refused(fit, predict, level, cause):
    fit({"x": X, "y": X + 0.1 * NOISE})
    assert cause in predict("x\n0\n", "--interval", level, refused=True)


def test_the_output_goes_to_a_file_but_never_over_an_input(fit, predict):
    fit({"x": X, "y": X}, "--no-validate")
    printed = predict("x\n0.5\n")
    assert predict("x\n0.5\n", "--output", "out.csv") == []
    assert list(csv.DictReader(Path("out.csv").read_text().splitlines())) == printed
    for name in ("new.csv", "fit.svrlab"):
        assert "overwritten" in predict("x\n0.5\n", "--output", name, refused=True)


def test_the_files_other_columns_follow_the_results(fit, predict):
    fit({"x": X, "y": X}, "--no-validate")
    (row,) = predict("sample,note,x,y\nS-1,cloudy,0.5,0.4\n")
    assert list(row) == ["x", "prediction", "note", "sample", "note (data)", "y"]
    assert (row["sample"], row["note"], row["note (data)"], row["y"]) == ("S-1", "", "cloudy", "0.4")


def test_a_file_is_marked_as_utf8_for_excel_and_standard_output_is_not(fit, predict):
    fit({"débit": X, "y": X}, "--no-validate")
    assert next(iter(*predict("débit\n0.5\n"))) == "débit"
    predict("débit\n0.5\n", "--output", "out.csv")
    assert Path("out.csv").read_bytes().startswith("\ufeffdébit,".encode())
    assert main(["predict", "fit.svrlab", "out.csv"]) == 0


PLATE = {
    "sample": [f"S{level}" for level in range(8) for _ in "ab"] + ["=u", "=u", "v"],
    "conc": [level for level in range(8) for _ in "ab"] + [""] * 3,
    "od": [*(0.1 + 0.2 * np.repeat(np.arange(8), 2) + 0.005 * NOISE[:16]), 0.69, 0.71, "<0.3"],
}


def test_backwards_gives_the_input_with_its_interval_and_then_the_other_columns(fit, predict):
    fit(PLATE, "--inputs", "conc", "--no-validate")
    first, second = predict("od,note\n0.7,cloudy\n0.7,clear\n", "--backwards")
    assert list(first) == ["od", "prediction", "lower", "upper", "note", "note (data)"]
    assert float(first["lower"]) < 3 < float(first["upper"]) < 3.2
    assert first["prediction"] == second["prediction"]
    assert float(predict("od\n0.7\n", "--backwards", "--interval", "0.5")[0]["upper"]) < float(first["upper"])
    assert "needs the column “od”" in predict("conc\n1\n", "--backwards", refused=True)


def test_backwards_without_data_reads_the_fitted_tables_unknowns(fit, capsys):
    fit(PLATE, "--inputs", "conc")
    assert main(["predict", "fit.svrlab", "--backwards"]) == 0
    out, err = capsys.readouterr()
    averaged, bounded = csv.DictReader(io.StringIO(out))
    assert list(averaged) == ["od", "readings", "sd", "prediction", "lower", "upper", "note", "sample"]
    assert (averaged["sample"], averaged["readings"]) == ("'=u", "2")
    assert float(averaged["prediction"]) == pytest.approx(3, abs=0.05)
    assert (bounded["od"], bounded["prediction"], bounded["lower"]) == ("<0.3", "", "0")
    assert all(words in err for words in ("recovery (%)", "(LOD): 0.", "Hubaux and Vos", "DIN 32645", "by “sample”"))
    assert main(["predict", "fit.svrlab", "--backwards", "--average", "no", "data.csv"]) == 0
    assert capsys.readouterr().out.count("\n") == 20


def test_backwards_with_too_few_standards_gives_values_alone(fit, predict):
    fit({"x": [1, 3], "y": [2, 6]}, "--kernel", "linear", "--no-validate")
    (row,) = predict("y\n4\n", "--backwards")
    assert (float(row["prediction"]), row["lower"]) == (pytest.approx(2, abs=0.01), "")


def test_backwards_names_what_is_wrong(fit, predict, capsys):
    fit({"x": X, "y": X}, "--no-validate")
    assert "needs --backwards" in predict("x\n0\n", "--average", "no", refused=True)
    for flags, cause in (
        ([], "Give DATA"),
        (["--backwards"], "no unknowns"),
        (["--backwards", "--sheet", "2"], "need DATA"),
    ):
        assert main(["predict", "fit.svrlab", *flags]) == 2
        assert cause in capsys.readouterr().err
    fit({"a": X, "b": NOISE, "y": X + NOISE}, "--no-validate")
    assert "has “a” and “b”" in predict("y\n1\n", "--backwards", refused=True)
