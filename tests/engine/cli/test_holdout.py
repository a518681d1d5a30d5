import json

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.insight.fit_figures import fit_figures
from svr_lab.engine.storage.project_file import open_project
from tests.engine.batches.tables import plates, read, write

HEADER = ("a", "b", "site", "spare", "y")


@pytest.fixture
def run(capsys):
    def command(*words, code=0):
        assert main(list(map(str, words))) == code
        return capsys.readouterr()

    return command


def measured(seed, rows, scale=1.0, sites="uv"):
    """“spare” is constant unless the rows are scaled, and every seventh “b” is empty."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 3 * scale, (2, rows)).round(3)
    y = (np.sin(a) + b + rng.normal(0, 0.1 * scale, rows)).round(3)
    return [(a[i], b[i] if i % 7 else "", sites[i % 2], 1 + (scale - 1) * a[i], y[i]) for i in range(rows)]


def chosen(said):
    facts = json.loads(said.out)
    return {name: value for name, value in facts.items() if not name.startswith(("test_", "notes", "fit_seconds"))}


def test_changing_the_test_rows_changes_no_setting(run, tmp_path):
    train, project = measured(0, 40), tmp_path / "fit.svrlab"
    alone = chosen(run("fit", write(tmp_path / "train.csv", HEADER, train), "--json", "--save", project))
    new = write(tmp_path / "new.csv", HEADER, measured(5, 6))
    predicted = run("predict", project, new, "--interval").out
    for held in (measured(1, 12), measured(2, 30, scale=50, sites="aw")):
        marked = [("test", *row) for row in held] + [("train", *row) for row in train]
        for data, test in (
            (tmp_path / "train.csv", write(tmp_path / "test.csv", HEADER, held)),
            (write(tmp_path / "all.csv", ("set", *HEADER), marked), "set=test"),
        ):
            assert chosen(run("fit", data, "--test", test, "--json", "--save", project)) == alone
            assert run("predict", project, new, "--interval").out == predicted


def test_the_scores_are_those_of_the_predictions(run, tmp_path):
    test, project = write(tmp_path / "test.csv", HEADER, measured(1, 25)), tmp_path / "fit.svrlab"
    train = write(tmp_path / "train.csv", HEADER, measured(0, 40))
    facts = json.loads(run("fit", train, "--test", test, "--json", "--save", project).out)
    said = run("predict", project, test, "--interval")
    y, found, lower, upper = (
        np.array([float(row[name]) for row in read(said.out)]) for name in ("y", "prediction", "lower", "upper")
    )
    error = np.mean((y - found) ** 2)
    expected = (25, error**0.5, 1 - error / y.var(), np.mean((lower <= y) & (y <= upper)))
    assert [facts[f"test_{name}"] for name in ("rows", "rmse", "r2", "coverage")] == pytest.approx(expected)
    assert f"Scored against “y”. On 25 rows: RMSE {error**0.5:.3g}," in said.err
    assert "40 of them also occur among the fitted rows" in run("predict", project, train).err

    assert "test set was read from" in run("export", project, "--format", "data", "--output", test, code=2).err
    run("export", project, "--format", "report", "--output", tmp_path / "report.html")
    assert f"On 25 test rows: RMSE {error**0.5:.3g}," in (tmp_path / "report.html").read_text("utf-8")
    run("fit", project, "--test", "no", "--no-validate", "--save", project)
    assert len(open_project(project).dataset.table) == 40


def held_out(run, data, *flags):
    project = data.with_suffix(".svrlab")
    run("fit", data, "--no-validate", "--save", project, *flags)
    dataset = open_project(project).dataset
    return dataset.table, dataset.test_mask()


def test_a_share_keeps_specimens_and_groups_whole(run, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.permutation(np.repeat(rng.uniform(0, 3, 20), 3))
    rows = [(f"g{i % 10}", each, each + rng.normal(0, 0.1)) for i, each in enumerate(x)]
    data = write(tmp_path / "d.csv", ("lot", "x", "y"), rows)
    for name, flags in (("x", ("--inputs", "x")), ("lot", ("--group", "lot"))):
        table, held = held_out(run, data, "--test", "20%", *flags)
        values = table.column(name).values
        assert held.sum() == 12 and not set(values[held]) & set(values[~held])


def test_a_share_of_a_series_is_its_last_stretch(run, tmp_path):
    days = np.random.default_rng(0).permutation(40)
    rows = [(np.datetime64("2024-01-01") + day, np.sin(day / 5)) for day in days]
    _, held = held_out(run, write(tmp_path / "d.csv", ("date", "y"), rows), "--test", 0.25)
    assert np.array_equal(held, days >= 30)
    project = open_project(tmp_path / "d.svrlab")
    layers = {layer.label: layer for layer in fit_figures(project.result, project.dataset).curve.layers}
    assert np.allclose(layers["Test set"].y, np.sin(days[held] / 5))
    assert layers["Extrapolation"].x.max() == layers["Test set"].x.max()


def test_each_group_gives_its_share(run, tmp_path):
    data = plates(tmp_path / "plates.csv", rows=20)
    said = run("fit", data, "--target", "mass", "--inputs", "dose", "--by", "plate", "--test", 0.2, "--json")
    assert [(each["rows"], each["test_rows"]) for each in json.loads(said.out)["fits"]] == [(16, 4)] * 3


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("other.csv", "The test file “other.csv” lacks “b”, “site” and “y”"),
        ("lost.csv", "there is no file “lost.csv”"),
        ("1.5", "between 0 and 1"),
        ("0.99", "too few"),
        ("site=z", "No row has “z” in column “site”, which holds u and v"),
        ("place=u", "no column named “place”"),
        ("spare=1", "leave none to fit"),
    ],
)
def test_a_test_set_that_cannot_be_had_gets_one_sentence(run, tmp_path, monkeypatch, test, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "other.csv", ("a", "c"), [(1, 2), (3, 4)])
    said = run("fit", write(tmp_path / "train.csv", HEADER, measured(0, 40)), "--test", test, code=2).err
    assert cause in said and said.count("\n") == 1
