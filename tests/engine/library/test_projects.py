import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from svr_lab import AutoSVR, load
from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import open_project, save_project
from tests.engine.library.made import harvests, split

FRAME, YIELD = harvests(40)
NEW = harvests(15, seed=1)[0]
FLAGS = ("--kernel", "rbf", "--gamma", "0.05", "-C", "30", "--epsilon", "0.05")


@pytest.fixture
def model():
    return AutoSVR(kernel="rbf", gamma=0.05, C=30, epsilon=0.05).fit(FRAME, YIELD)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predicted_by_the_command(capsys, new, *flags):
    new.to_csv("new.csv", index=False)
    capsys.readouterr()
    assert main(["predict", "work.svrlab", "new.csv", *flags]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_the_command_line_predicts_from_a_saved_model(model, capsys):
    model.save("work.svrlab")
    table = predicted_by_the_command(capsys, NEW, "--interval", "0.9")
    np.testing.assert_allclose(table.prediction, model.predict(NEW), atol=1e-8)
    np.testing.assert_allclose(table[["lower", "upper"]], model.predict_interval(NEW, 0.9), atol=1e-8)


def test_the_command_lines_project_loads_with_its_settings_and_validation(capsys):
    FRAME.join(YIELD).to_csv("table.csv", index=False)
    assert main(["fit", "table.csv", "--categories", "seed", "--save", "work.svrlab", *FLAGS]) == 0
    loaded, expected = load("work.svrlab"), predicted_by_the_command(capsys, NEW).prediction
    assert loaded.details_["validation_rmse"] > 0
    for new in (NEW, pd.read_csv("new.csv")):
        np.testing.assert_allclose(loaded.predict(new), expected, atol=1e-8)
    table = pd.read_csv("table.csv")
    np.testing.assert_allclose(clone(loaded).fit(table[list(FRAME)], table["yield"]).predict(NEW), expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore:.*hours and minutes")
def test_a_date_and_a_time_are_joined_as_they_were_in_the_file(capsys):
    moments = pd.Series(pd.date_range("2024-03-01", periods=40, freq="5h"))
    log = pd.DataFrame({"Date": moments.dt.date, "Time": moments.dt.time, "Level": np.sqrt(np.arange(40))})
    log.to_csv("log.csv", index=False)
    assert main(["fit", "log.csv", "--save", "work.svrlab", "--no-validate", *FLAGS]) == 0
    assert list(load("work.svrlab").feature_names_in_) == ["Date + Time"]
    np.testing.assert_allclose(load("work.svrlab").predict(log), predicted_by_the_command(capsys, log).prediction)


def test_an_array_with_an_unused_column_keeps_its_layout():
    x, y, new = split(30, 3)
    x[:, 1] = np.nan
    (model := AutoSVR(kernel="linear").fit(x, y, sample_weight=1 + y**2)).save("work.svrlab")
    np.testing.assert_array_equal(load("work.svrlab").predict(new), model.predict(new))
    assert not hasattr(load("work.svrlab"), "feature_names_in_")


def test_a_project_without_a_fit_is_fitted_and_its_pinned_fits_survive(model):
    model.save("work.svrlab")
    project = open_project("work.svrlab")
    save_project(replace(project, result=None, pinned=(replace(project.result, name="Kept"),)), "work.svrlab")
    (loaded := load("work.svrlab")).save("work.svrlab")
    np.testing.assert_allclose(loaded.predict(NEW), model.predict(NEW))
    assert [each.name for each in open_project("work.svrlab").pinned] == ["Kept"]


def test_a_table_is_neither_loaded_nor_overwritten_unless_forced(model, tmp_path):
    (path := tmp_path / "table.csv").write_text("x,y\n1,2\n")
    with pytest.raises(ValueError, match="not an SVR Lab project"):
        load(path)
    with pytest.raises(ValueError, match=r"is not a project.*force=True"):
        model.save(path)
    assert path.read_text() == "x,y\n1,2\n"
    model.save(path, force=True)
    np.testing.assert_array_equal(load(path).predict(NEW), model.predict(NEW))


def test_changes_made_by_another_program_are_not_overwritten_unless_forced(model):
    model.save("work.svrlab")
    loaded = load("work.svrlab")
    model.fit(FRAME[:20], YIELD[:20]).save("work.svrlab")
    with pytest.raises(ValueError, match="changed by another program"):
        loaded.save("work.svrlab")
    assert load("work.svrlab").details_["rows"] == 20
    loaded.save("work.svrlab", force=True)
    assert load("work.svrlab").details_["rows"] == 40
