import csv

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.exports import FORMATS
from tests.engine.storage.made import fitted_project


@pytest.fixture(scope="module")
def project():
    x = np.linspace(0, 6, 40)
    table = Table.of_numbers({"row": x, "prediction": 1000 + np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 40)})
    return fitted_project(Dataset(table, Roles("prediction", ("row",)), frozenset({2})), validated=True)


@pytest.fixture
def exported(project, tmp_path):
    def export(key):
        next(each for each in FORMATS if each.key == key).write(project, tmp_path / "rows.csv")
        with (tmp_path / "rows.csv").open(newline="") as stream:
            return {name: np.array(cells) for name, *cells in zip(*csv.reader(stream), strict=True)}

    return export


def test_predictions_are_the_models_and_names_never_clash(project, exported):
    table = exported("predictions")
    assert list(table) == ["svr_row", "row", "prediction", "svr_prediction", "tube_lower", "tube_upper"]
    assert table["svr_row"][:3].tolist() == ["1", "3", "4"]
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
