import csv
import json

import numpy as np
import pytest

from svr_lab.engine.cli.app import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("optimise"), np.random.default_rng(0)
    lines = ["day,oven,heat,yield"]
    for day, oven, heat in zip(rng.integers(1, 29, 90), rng.choice(["A", "B"], 90), rng.uniform(0, 9, 90), strict=True):
        value = 50 + day / 4 + 3 * (oven == "B") - (heat - 6) ** 2 / 2 + rng.normal(0, 0.1)
        lines.append(f"2024-02-{day:02},{oven},{heat:.3f},{value:.3f}")
    (folder / "runs.csv").write_text("\n".join(lines))
    assert main(["fit", str(folder / "runs.csv"), "--inputs", "day,oven,heat", "--save", str(folder / "p.svrlab")]) == 0
    return folder


def test_the_json_holds_the_best_and_the_suggestions(folder, capsys):
    flags = ["--limit", "day=2024-02-03 00:00:2024-02-20 00:00", "--where", "oven == A", "--suggest", "2", "--json"]
    assert main(["optimise", str(folder / "p.svrlab"), "--maximise", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["best"]["inputs"] == {"day": "2024-02-20", "oven": "A", "heat": pytest.approx(6, abs=0.3)}
    assert found["best"]["lower"] < 55 < found["best"]["upper"]
    assert [each["inputs"]["oven"] for each in found["suggestions"]] == ["A", "A"]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--maximise", "--minimise"],
        ["--aim", "nan"],
        ["--maximise", "--limit", "heat"],
        ["--maximise", "--limit", "oven=C"],
        ["--maximise", "--target", "heat"],
        ["--maximise", "--suggest", "-1"],
    ],
)
def test_bad_flags_get_one_sentence(folder, capsys, flags):
    assert main(["optimise", str(folder / "p.svrlab"), *flags]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_explained_effects_add_up_to_the_prediction(folder, capsys):
    assert main(["predict", str(folder / "p.svrlab"), str(folder / "runs.csv"), "--explain"]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    sums = [sum(float(row[name]) for name in ("baseline", "effect_day", "effect_oven", "effect_heat")) for row in rows]
    assert sums == pytest.approx([float(row["prediction"]) for row in rows], abs=1e-9)
    assert len(rows) == 90
