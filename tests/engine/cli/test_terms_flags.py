import json

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import open_project


@pytest.fixture
def sales(tmp_path):
    """A rise of 0.1 a day, and a wave of height 3 every 10 days."""
    day, noise = np.arange(80), np.random.default_rng(0).normal(0, 0.2, 80)
    y, dates = day / 10 + 3 * np.sin(np.pi * day / 5) + noise, np.datetime64("2024-01-01") + day
    rows = map("{},{},{:.3f}\n".format, dates, np.where(day % 3, "a", "b"), y)
    (tmp_path / "sales.csv").write_text("".join(["date,<b>shop,sold\n", *rows]))
    return tmp_path / "sales.csv"


@pytest.fixture
def fit(capsys):
    def run(source, *flags):
        assert main(["fit", str(source), "--json", *map(str, flags)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_terms_and_the_forecasts_are_in_the_json_and_the_report(fit, sales, tmp_path):
    facts = fit(sales, "--inputs", "date", "--save", tmp_path / "fit.svrlab")
    (cycle,) = (term for term in facts["terms"] if term["kind"] == "cycle")
    assert (cycle["period"], cycle["size"]) == pytest.approx((10, 3 / 2**0.5), rel=0.03)
    first, *_, last = facts["forecasts"]["by_horizon"]
    assert (facts["forecasts"]["time"], first["horizon"], last["horizon"]) == ("date", 1, 27)
    assert 0.15 < first["rmse"] < first["naive_rmse"] / 2
    assert first["naive_rmse"] == pytest.approx(6 * np.sin(np.pi / 10) / 2**0.5, rel=0.15)

    page = tmp_path / "report.html"
    assert main(["export", str(tmp_path / "fit.svrlab"), "--format", "report", "--output", str(page)]) == 0
    report = page.read_text(encoding="utf-8")
    for words in ("<td>up to 1 day</td>", "The forecast for 2 weeks past the last row", "Trend, ±"):
        assert words in report
    assert f"Cycle of {cycle['period']:.3g}" in report


def test_the_flags_are_honoured_saved_and_undone(fit, sales, tmp_path):
    saved = tmp_path / "fit.svrlab"

    def refit(source, *flags):
        terms = fit(source, "--no-validate", "--save", saved, *flags)["terms"]
        settings = open_project(saved).settings
        return [term["period"] for term in terms if term["kind"] == "cycle"], settings.periods, settings.terms

    found = refit(sales, "--period", "date=240h", "--term", "line", "--term", "effect:2=no")
    assert found == (pytest.approx([10]), (("date", 10),), (("effect", "<b>shop", False), ("line", "", True)))
    assert refit(saved, "--inputs", "date", "--period", "no") == ([], (("", 0),), (("line", "", True),))
    assert refit(saved, "--period", "auto", "--term", "auto") == (pytest.approx([10], rel=0.01), (), ())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--period 0", "above 0"),
        ("--period soon", "not “soon”"),
        ("--period when=7", "no column named “when”"),
        ("--period sold=7", "is not an input"),
        ("--period <b>shop=7", "holds categories"),
        ("--period 7 --period no", "either lengths"),
        ("--period 7 --kernel poly", "can't be chosen for the poly kernel"),
        ("--term bend", "takes line, joint or effect:COL"),
        ("--term line=maybe", "not “line=maybe”"),
        ("--term effect:sold", "is not an input"),
        ("--term joint --inputs date", "at least two inputs"),
    ],
)
def test_a_wrong_flag_gets_one_sentence(sales, capsys, flags, cause):
    assert main(["fit", str(sales), *flags.split()]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
