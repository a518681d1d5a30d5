import csv
import io
import json
import runpy

import numpy as np
import pandas as pd
import pytest

from svr_lab import load
from svr_lab.engine.cli.app import main

QUICK = ("--kernel", "linear", "--no-validate", "--json")


@pytest.fixture
def mixes(tmp_path):
    """At the north site, the strength is 50 less 40 times the ratio."""
    water, cement = np.random.default_rng(0).uniform((1, 3), (2, 6), (40, 2)).T
    strength = np.where(np.arange(40) < 30, 50 - 40 * water / cement, 0)
    site = np.where(np.arange(40) < 30, "north", "south")
    frame = pd.DataFrame({"water (kg)": water, "cement": cement, "site": site, "strength": strength})
    frame.to_csv(tmp_path / "mixes.csv", index=False)
    return str(tmp_path / "mixes.csv")


def test_formulas_reach_new_files_and_the_exports(mixes, tmp_path, capsys):
    project, new = str(tmp_path / "fit.svrlab"), tmp_path / "new.csv"
    flags = ["--derive", "ratio=water / cement", "--derive", "in %=100 * ratio", "--where", "site = 'north'"]
    assert main(["fit", mixes, *flags, "--inputs", "in %", *QUICK, "--save", project]) == 0
    assert "10 rows left out by the filter “site = 'north'”." in json.loads(capsys.readouterr().out)["notes"]

    new.write_text("cement,water (kg)\n4,1\n4,2\n")
    assert main(["predict", project, str(new)]) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [float(row["prediction"]) for row in rows] == pytest.approx([40, 30], abs=0.2)
    for given in (pd.read_csv(new), np.array([[1, 4], [2, 4]])):
        assert load(project).predict(given) == pytest.approx([40, 30], abs=0.2)

    new.write_text("cement,other\n4,1\n4,2\n")
    assert main(["predict", project, str(new)]) == 2
    assert "needs the column “water (kg)”" in capsys.readouterr().err

    for form, name in (("python", "model.py"), ("c", "model.c"), ("report", "report.html")):
        assert main(["export", project, "--format", form, "--output", str(tmp_path / name)]) == 0
        assert "ratio = water / cement" in (tmp_path / name).read_text("utf-8")
    assert runpy.run_path(str(tmp_path / "model.py"))["DERIVED"][-1] == "in % = 100 * ratio"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--derive", "water<=3"], "NAME=FORMULA"),
        (["--derive", "a=open('x')"], "not a function"),
        (["--where", "cement > 4", "--where", "cement < 4"], "No row meets"),
        (["--derive", "a=2*strength", "--inputs", "a,cement", "--target", "strength"], "give it away"),
    ],
)
def test_bad_input_gets_one_sentence(mixes, capsys, flags, cause):
    assert main(["fit", mixes, *flags]) == 2
    (sentence,) = capsys.readouterr().err.splitlines()
    assert cause in sentence


def test_with_groups_and_a_test_file(mixes, tmp_path, capsys):
    pd.read_csv(mixes)[25:].to_csv(tmp_path / "test.csv", index=False)
    flags = ["--derive", "ratio=water/cement", "--derive", "size=if(cement > 4.5, 'large', 'small')", "--by", "size"]
    flags += ["--where", "site = north", "--test", str(tmp_path / "test.csv")]
    assert main(["fit", mixes, *flags, *QUICK, "--save", str(tmp_path / "fit.svrlab")]) == 0
    fits = json.loads(capsys.readouterr().out)["fits"]
    assert len(fits) == 2
    assert sum(fit.get("test_rows", 0) for fit in fits) == 5
    assert main(["fit", str(tmp_path / "fit.svrlab"), "--where", "size = large and site = north", *QUICK]) == 0
    assert len(json.loads(capsys.readouterr().out)["fits"]) == 1


def test_a_figure_takes_its_styling_from_the_flags(mixes, tmp_path, capsys):
    project, figure = str(tmp_path / "fit.svrlab"), tmp_path / "figure.svg"
    assert main(["fit", mixes, *QUICK, "--save", project]) == 0
    export = ["export", project, "--format", "figure", "--output", str(figure)]
    assert main([*export, "--along", "cement", "--title", "$Mix$", "--y-limits", "-70:", "--colour-by", "site"]) == 0
    drawn = figure.read_text("utf-8")
    assert all(f"<!-- {text} -->" in drawn for text in ("$Mix$", "cement", "south", "−60"))
    for flags, cause in (
        (["--mean-sd"], "no replicates"),
        (["--plot", "held-out"], "validated"),
        (["--x-limits", "3"], "LOW:HIGH"),
        (["--format", "c", "--grid"], "needs --format figure"),
    ):
        assert main([*export, *flags]) == 2
        assert cause in capsys.readouterr().err
