import csv
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.svr.fitting import fit_plan
from tests.engine.storage.made import fitted_project


@pytest.fixture(scope="module")
def project():
    x = np.linspace(0, 6, 40)
    table = Table.of_numbers({"row": x, "prediction": 1000 + np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 40)})
    return fitted_project(Dataset(table, Roles("prediction", ("row",)), frozenset({2})), validated=True)


@pytest.fixture
def exported(project, tmp_path):
    def export(key, project=project):
        next(each for each in FORMATS if each.key == key).write(project, tmp_path / "rows.csv")
        with (tmp_path / "rows.csv").open(newline="", encoding="utf-8-sig") as stream:
            return {name: np.array(cells) for name, *cells in zip(*csv.reader(stream), strict=True)}

    return export


def test_predictions_are_the_models_and_names_never_clash(project, exported):
    table = exported("predictions")
    assert list(table) == [
        "svr_row",
        "row",
        "prediction",
        "svr_prediction",
        "tube_lower",
        "tube_upper",
        "fitted",
        "note",
    ]
    assert table["fitted"][:3].tolist() == ["yes", "no", "yes"]
    expected = project.result.fit.model.predict(table["row"].astype(float)[:, None])
    assert table["svr_prediction"].astype(float) == pytest.approx(expected, abs=1e-6)


def test_the_errors_shown_follow_from_the_exported_residuals(project, exported):
    table, result = exported("residuals"), project.result
    for column, shown in (("residual", result.fit.rmse), ("held_out_residual", result.validation.rmse)):
        assert np.sqrt(np.mean(table[column].astype(float) ** 2)) == pytest.approx(shown, rel=1e-12)


def test_support_vectors_are_the_rows_on_or_outside_the_tube(exported):
    every, support = exported("residuals"), exported("support-vectors")
    assert support["svr_row"].tolist() == every["svr_row"][every["place"] != "inside the tube"].tolist()
    assert support["beta"].astype(float).sum() == pytest.approx(0, abs=1e-6)
    assert not support["slack"].astype(float)[support["place"] == "on the tube"].any()


def test_the_edited_table_lacks_the_rows_left_out(exported):
    assert exported("data")["row"].astype(float).tolist() == np.delete(np.linspace(0, 6, 40), 1).tolist()


def test_predictions_hold_every_row_and_column_though_only_some_were_fitted(exported):
    x = np.linspace(0, 6, 40)
    numbers = Table.of_numbers(
        {"x": np.where(np.arange(40) == 5, np.nan, x), "y": np.where(x < 5.5, np.sin(x), np.nan)}
    )
    names = Column(Heading("note", "category", levels=tuple(f"S{row}" for row in range(40))), np.arange(40.0))
    whole = fitted_project(Dataset(replace(numbers, columns=(names, *numbers.columns)), Roles("y", ("x",))))
    fit = whole.result.fit
    sampled = fit_plan(fit.samples.take(np.arange(len(fit.samples))[::-2]), fit.model.plan)
    project = replace(whole, result=replace(whole.result, fit=sampled))

    table = exported("predictions", project)
    assert table["note (data)"].tolist() == list(names.heading.levels)
    assert table["row"][table["fitted"] == "yes"].astype(int).tolist() == sorted(sampled.samples.rows)
    assert (table["prediction"][5], table["y"][-1]) == ("", "")
    assert ["is empty" in table["note"][5], "Extrapolation" in table["note"][-1]] == [True, True]
    for name, expected in zip(("tube_lower", "prediction", "tube_upper"), sampled.model.tube(x[:, None]), strict=True):
        assert np.delete(table[name], 5).astype(float) == pytest.approx(np.delete(expected, 5), abs=1e-6)
    assert exported("residuals", project)["note"].tolist() == [f"S{row - 1}" for row in sampled.samples.rows]


def test_a_limit_is_written_as_one_and_has_no_residual_where_it_is_kept(exported):
    x = np.linspace(0, 6, 40)
    y = 3 * np.exp(-x) + np.random.default_rng(0).normal(0, 0.02, 40)
    columns = Column(Heading("x"), x), Column(Heading("y"), np.maximum(y, 0.5), -(y < 0.5).astype(np.int64))
    project = fitted_project(Dataset(Table(columns, np.arange(1, 41)), Roles("y", ("x",))), validated=True)
    for key in ("predictions", "residuals"):
        table = exported(key, project)
        assert set(table["y"][y < 0.5]) == {"<0.5"}
    kept = (y < 0.5) & (table["prediction"].astype(float) < 0.5)
    assert kept.sum() > 20
    assert ((table["residual"] == "") == kept).all()
