import json

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.library.auto_svr import load
from svr_lab.engine.storage.project_file import open_project
from tests.engine.batches.tables import SLOPES, plates, read, write

BOTH = "od, raw,mass"


@pytest.fixture
def run(capsys):
    def command(*words, code=0):
        assert main(list(map(str, words))) == code
        return capsys.readouterr()

    return command


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plates")
    data = plates(folder / "plates.csv")
    assert main(["fit", str(data), "--target", BOTH, "--by", "plate", "--save", str(folder / "all.svrlab")]) == 0
    return folder / "all.svrlab"


def test_each_fit_is_the_one_that_its_rows_alone_would_give(run, tmp_path):
    data = plates(tmp_path / "plates.csv")
    said = run("fit", data, "--target", BOTH, "--by", "plate", "--json", "--no-validate")
    fits = json.loads(said.out)["fits"]
    assert [(each["target"], each["by"]) for each in fits] == [(t, p) for t in ("od, raw", "mass") for p in SLOPES]
    assert all(each["inputs"] == ["dose"] for each in fits)
    assert "No fit for mass, plate = D: a fit needs at least 2 usable rows, and the group has 1.\n" in said.err

    own = [(row["dose"], row["mass"]) for row in read(data.read_text("utf-8")) if row["plate"] == "B"]
    alone = json.loads(run("fit", write(tmp_path / "b.csv", ("dose", "mass"), own), "--json", "--no-validate").out)
    assert all(fits[4][name] == alone[name] for name in ("rows", "kernel", "C", "epsilon", "training_rmse"))


def test_each_row_goes_to_its_groups_fit(run, saved, tmp_path):
    asked = [(2, plate) for plate in ("B", "Z", "A", "D", "")]
    said = run("predict", saved, write(tmp_path / "new.csv", ("dose", "plate"), asked), "--interval")
    rows = read(said.out)
    ends = [f"{name}_{target}" for target in ("od, raw", "mass") for name in ("prediction", "lower", "upper")]
    assert list(rows[0]) == ["dose", *ends, "note", "plate"]
    assert [float(rows[i]["prediction_mass"]) for i in (0, 2)] == pytest.approx([9, 7], abs=0.1)
    assert float(rows[0]["lower_od, raw"]) < 4 < float(rows[0]["upper_od, raw"])
    assert [row["prediction_mass"] for row in (rows[1], rows[3], rows[4])] == [""] * 3
    assert "“Z” is an unknown value of “plate”" in rows[1]["note"] and "could not be made" in rows[3]["note"]
    assert "needs the column “plate”" in run("predict", saved, write(tmp_path / "x.csv", ["dose"], [[1]]), code=2).err


def test_each_reading_is_read_from_its_own_curve(run, saved, tmp_path):
    unknowns = write(tmp_path / "u.csv", ("plate", "mass"), [("B", 8), ("Z", 8), ("A", 8)])
    rows = read(run("predict", saved, unknowns, "--backwards").out)
    assert [row["plate"] for row in rows] == ["B", "Z", "A"] and rows[1]["prediction"] == ""
    assert [float(rows[i]["prediction"]) for i in (0, 2)] == pytest.approx([1.5, 3], abs=0.1)


def test_a_project_keeps_its_fits_until_told_otherwise(run, saved):
    assert len(json.loads(run("fit", saved, "--json", "--no-validate").out)["fits"]) == 6
    one = json.loads(run("fit", saved, "--by", "no", "--target", "mass", "--json", "--no-validate").out)
    assert (one["target"], one["rows"], one["inputs"]) == ("mass", 43, ["dose"])


def test_a_flag_about_one_target_holds_for_that_one(run, tmp_path):
    data, project = plates(tmp_path / "plates.csv"), tmp_path / "p.svrlab"
    run("fit", data, "--target", BOTH, "--log", "mass", "--epsilon", 0.2, "--no-validate", "--save", project)
    settings = [result.settings for result in open_project(project).batch.results]
    assert [(each.log, each.epsilon) for each in settings] == [((), 0.2), (("mass",), 0.2)]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--by", "well"), "no column named “well”"),
        (("--target", "mass,plate"), "“plate” holds text"),
        (("--target", "mass", "--by", "mass"), "has another role"),
        (("--target", "mass", "--by", "od, raw"), "No value of “od, raw” can be fitted"),
        (("--target", f"dose,{BOTH}", "--by", "plate"), "input"),
    ],
)
def test_a_request_that_makes_no_sense_gets_one_sentence(run, tmp_path, flags, cause):
    said = run("fit", plates(tmp_path / "plates.csv"), *flags, code=2).err
    assert cause in said and said.count("\n") == 1


def test_the_library_loads_the_fit_that_is_named(saved):
    with pytest.raises(ValueError, match="name one with target="):
        load(saved)
    with pytest.raises(ValueError, match="name one with group="):
        load(saved, "mass")
    model = load(saved, "mass", "B")
    assert model.predict(np.array([[2.0]])) == pytest.approx([9], abs=0.1)
    with pytest.raises(ValueError):
        model.save(saved)
    assert len(open_project(saved).batch.results) == 6
