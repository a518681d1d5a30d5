import shutil
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.exports.doubts import Doubts
from tests.engine.storage.exports.interval_cases import in_c, in_python, in_workbooks, made_results, miss, trying_rows
from tests.engine.storage.exports.runners import python_module
from tests.engine.storage.made import project_of

AGREES = (pytest.approx(0, abs=1e-4), 0)


@pytest.fixture(scope="module")
def cases():
    return {name: (result, trying_rows(result)) for name, result in made_results().items()}


def test_the_cases_hold_every_kind_of_interval(cases):
    validations, plans = zip(*((each.validation, each.fit.model.plan) for each, _ in cases.values()), strict=True)
    assert all(any(getattr(each, part) for each in validations) for part in ("log_sizes", "forecasts", "ends"))
    assert {np.sign(each.model_share) + (each.model_share == 1) for each in validations} == {0, 1, 2}
    assert any(plan.target.knee for plan in plans) and any(plan.inputs[0].width for plan in plans)
    assert any(plan.preparation.components for plan in plans)


def test_python_gives_the_applications_intervals_and_warnings(cases, tmp_path):
    for name, case in cases.items():
        assert miss(*case, in_python(*case, tmp_path)) == AGREES, name


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_c_gives_the_applications_intervals_and_warnings(cases, tmp_path_factory):
    for name, case in cases.items():
        assert miss(*case, in_c(*case, tmp_path_factory.mktemp("c"))) == AGREES, name


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_workbook_gives_the_applications_intervals_and_warnings(cases, tmp_path):
    for name, found in in_workbooks(cases, tmp_path).items():
        assert miss(*cases[name], found) == AGREES, name


def test_python_warns_only_outside_the_data(cases, tmp_path, recwarn):
    result = cases["local sizes"][0]
    predict = python_module(result.fit.model, tmp_path, Doubts.of(result))["predict"]
    predict([5])
    assert not recwarn
    with pytest.warns(UserWarning, match="outside the fitted data: 1 of 2"):
        predict([5, 11])


def test_an_unvalidated_fit_says_that_it_has_no_interval(cases, tmp_path):
    project = project_of(np.arange(9.0), np.arange(9.0) ** 2)
    for form in (each for each in FORMATS if each.key in ("python", "c", "xlsx")):
        assert "no intervals" in form.write(project, tmp_path / f"written{form.suffix}")
    result = replace(cases["series"][0], validation=None)
    with pytest.raises(ValueError, match="has not been validated"):
        python_module(result.fit.model, tmp_path, Doubts.of(result))["predict_interval"]([1.7e9])
