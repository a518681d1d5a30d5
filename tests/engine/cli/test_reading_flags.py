"""The reading flags and the default columns, from the command line."""

import json
from pathlib import Path

import numpy as np
import pytest

from svr_lab.engine.cli.app import main

SETTINGS = ("--kernel", "linear", "-C", "10", "--epsilon", "0.05")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(text, *arguments):
        Path("data.csv").write_text(text, "utf-8")
        status = main([*arguments, "data.csv"])
        return status, *capsys.readouterr()

    return command


def test_columns_that_give_the_target_away_leave_the_fit_honest(run):
    x, noise = np.random.default_rng(0).normal(size=(2, 120)).round(3)
    rows = sorted(zip(x + 0.55 * noise, x, strict=True))
    plain = "x,y\n" + "".join(f"{x},{y:.3f}\n" for y, x in rows)
    laden = "Sample,remark,x,y,y (mV),id\n" + "".join(
        f"{n},{('', 'odd', '', 'ok')[n % 4]},{x},{y:.3f},{1000 * y:.0f},{n * 37 % 121}\n"
        for n, (y, x) in enumerate(rows, 1)
    )
    honest, found = (json.loads(run(text, "fit", "--json", *SETTINGS)[1]) for text in (plain, laden))
    assert all(f"{name} (" in found["notes"][0] for name in ("Sample", "remark", "y (mV)", "id"))
    assert (found["rows"], found["validation_r2"]) == (120, honest["validation_r2"])


def test_replicates_are_stacked_by_a_flag(run):
    text = "conc,OD 1,OD 2\n" + "".join(f"{n},{n + (-1) ** n / 9:.2f},{n + n % 3 / 9:.2f}\n" for n in range(8))
    facts = json.loads(run(text, "inspect", "--json", "--stack")[1])
    assert (facts["rows"], facts["target"], facts["inputs"]) == (16, "OD", ["conc"])


def test_one_table_is_fitted_and_another_predicted(run):
    text = "x,y\n" + "".join(f"{n},{2 * n}\n" for n in range(9)) + "\nname,x\nu,1.5\nv,2.5\nw,3.5\n"
    assert "--table 2: “x”, lines 13–15" in run(text, "inspect")[1]
    assert run(text, "fit", "--table", "1", "--save", "fit.svrlab", *SETTINGS)[0] == 0
    rows = run(text, "predict", "fit.svrlab", "--table", "2")[1].splitlines()[1:]
    np.testing.assert_allclose([float(row.split(",")[1]) for row in rows], [3, 5, 7], atol=0.1)


@pytest.mark.parametrize(("fitted", "asked", "cause"), [("{}%", "0.{}", "fractions"), ("0.{}", "{}%", "percentages")])
def test_percentages_and_fractions_are_not_mistaken_for_each_other(run, fitted, asked, cause):
    text = "x,y\n" + "".join(f"{fitted.format(n)},{n / 9}\n" for n in range(10, 90, 7))
    run(text, "fit", "--save", "fit.svrlab", *SETTINGS)
    status, _, errors = run(f"x\n{asked.format(25)}\n{asked.format(45)}\n", "predict", "fit.svrlab")
    assert status != 0 and f"“x” holds {cause}" in errors
