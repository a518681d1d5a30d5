"""The exported models, run by Python, gcc and LibreOffice, against the application's own predictions."""

import shutil
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KERNEL_NAMES, KINDS, named
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.portable import rounding_remark
from svr_lab.engine.storage.exports.workbook import workbook_bytes
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.validation.result import Result
from tests.engine.kernels.made import random_kernel, rows
from tests.engine.storage.exports.runners import by_name, c_function, edited, python_module, recalculate
from tests.engine.storage.made import (
    FORMULA_NAME,
    KERNELS,
    LEVELS,
    MARKUP_NAME,
    awkward_dataset,
    planned_project,
    project_of,
)

RANDOM = {f"random-{seed}": seed for seed in range(len(KINDS))}
HUGE = {f"huge-C-{name}": name for name in ("rbf", "rq")}
CASES = [*KERNELS, *RANDOM, *HUGE, "no-support-vectors", "constant", "large-x", "standard-curve", "counts"]

needs_gcc = pytest.mark.skipif(shutil.which("gcc") is None, reason="needs gcc")
needs_calc = pytest.mark.skipif(shutil.which("soffice") is None, reason="needs LibreOffice")


def plain_project(kernel, cost):
    x = rows(80)
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 3] + 0.2 * np.random.default_rng(0).normal(size=80)
    table = Table.of_numbers({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "d": x[:, 3], "y": y})
    dataset, plan = (
        Dataset(table, Roles("y", tuple("abcd"))),
        Plan(kernel, cost, 0.1, tuple(map(Feature, range(4))), (Transform(),) * 4, Transform(), NoiseLevel(0.2)),
    )
    return Project(dataset, result=Result(fit_plan(dataset.samples(), plan), Settings()))


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """For each case: the reopened model, new rows, the original's predictions, and the error allowed."""
    new_rows = awkward_dataset(20, seed=1).samples().x
    new_rows[0, :2] = -3.0, 1_699_999_995.25
    new_rows[1, :2] = 40.0, 1_700_000_012.0
    steps = np.arange(10.0)
    made = {name: (planned_project(kernel), new_rows) for name, kernel in KERNELS.items()}
    made["no-support-vectors"] = project_of(steps[:4], [0.04, 0.04, 0.1, 0.16], Settings(epsilon=0.1)), steps[:, None]
    made["constant"] = project_of(steps, np.full(10, 7.5)), steps[:, None]
    made["large-x"] = project_of(1.7e9 + steps, np.sin(steps / 2)), 1.7e9 + steps[:, None] / 1.1
    for name, seed in RANDOM.items():
        made[name] = plain_project(random_kernel(seed), 3.0), rows(20, 1) * [1.2, 1.2, 1.2, 1]
    for name, kind in HUGE.items():
        made[name] = plain_project(named(kind, gamma=2e-4), 1e9), rows(20, 1)
    doses = np.repeat([0, *np.geomspace(0.01, 100, 9)], 2)
    responses = 0.1 + doses / (1 + doses) + 0.005 * np.random.default_rng(0).normal(size=20)
    made["standard-curve"] = project_of(doses, responses), np.r_[-5, 0, np.geomspace(1e-4, 1e4, 15)][:, None]
    made["counts"] = project_of(steps, [9, 8, 6, 6, 5, 3, 3, 2, 1, 0], Settings(kernel="linear")), 2 * steps[:, None]
    found, path = {}, tmp_path_factory.mktemp("projects") / "case.svrlab"
    for name, (project, x) in made.items():
        save_project(project, path)
        fit = project.result.fit
        expected = fit.model.predict(x)
        # Far from the data a cubic predicts 10⁵ standard deviations, where the sum's own rounding counts too.
        allowed = np.maximum(1e-8 * fit.samples.y.std(), 1e-12 * np.abs(expected))
        found[name] = open_project(path).result.fit.model, x, expected, allowed
    return found


def test_the_cases_are_what_they_claim(cases):
    assert {model.function.kernel.name for model, *_ in cases.values()} >= set(KERNEL_NAMES)
    assert len(cases["no-support-vectors"][0].function.centres) == 0
    assert cases["no-support-vectors"][2] == pytest.approx(0.10)
    assert all(np.abs(cases[name][0].function.coefficients).max() > 1e8 for name in HUGE)
    assert cases["standard-curve"][0].plan.inputs[0].width
    assert cases["counts"][2][-1] == 0
    assert cases["constant"][2] == pytest.approx(7.5)
    assert cases["large-x"][2] == pytest.approx(np.sin(np.arange(10) / 2.2), abs=0.05)


@pytest.mark.parametrize("name", CASES)
def test_a_reopened_model_predicts_identically(cases, name):
    model, x, expected, _ = cases[name]
    assert np.array_equal(model.predict(x), expected)


@pytest.mark.parametrize("name", CASES)
def test_python_agrees(cases, name, tmp_path):
    model, x, expected, allowed = cases[name]
    assert np.all(np.abs(python_module(model, tmp_path)["predict"](by_name(model, x)) - expected) <= allowed)


def test_python_takes_rows_as_people_hold_them(cases, tmp_path):
    model = cases["rbf"][0]
    module = python_module(model, tmp_path)
    predict, moment = module["predict"], "2023-11-14 22:13:24"
    dates = (moment, datetime.fromisoformat(moment), np.datetime64(moment, "ns"), "1700000004", 1_700_000_004)
    expected = model.predict(np.array([[1.5, 1_700_000_004, 5]]))[0]
    assert predict([["1.5", date, 7.0] for date in dates]) == pytest.approx([expected] * len(dates))
    assert predict([1.5, moment, "7"]) == pytest.approx([expected])
    assert np.isnan(predict([[None, moment, "7"], [1, "", "7"], [1, moment, np.nan]])).all()
    with pytest.warns(UserWarning, match="'@kind' has a level that the model has not seen"):
        assert predict([[1, moment, 1]]) == pytest.approx(model.predict(np.array([[1, 1_700_000_004, -1]])))
    with pytest.raises(ValueError, match="needs 3 columns"):
        predict([[1, 2]])
    assert (module["INPUTS"][0][0], module["INPUTS"][2][3], module["TARGET"][0]) == (FORMULA_NAME, LEVELS, MARKUP_NAME)


def test_python_matches_named_columns_by_name(cases, tmp_path):
    model, x, expected, _ = cases["rbf"]
    predict = python_module(model, tmp_path)["predict"]
    frame = pandas.DataFrame(by_name(model, x), columns=[each.name for each in model.inputs])
    frame["when"] = pandas.to_datetime(frame["when"], unit="s").dt.round("ms")
    shuffled = frame.assign(other=1.0).iloc[:, ::-1]
    for named_columns in (shuffled, shuffled.to_dict("list"), shuffled.to_dict("records"), shuffled.to_records()):
        assert predict(named_columns) == pytest.approx(expected)
    assert predict(shuffled.iloc[0]) == pytest.approx(expected[:1])
    assert predict(pandas.DataFrame(by_name(model, x))) == pytest.approx(expected)
    with pytest.raises(ValueError, match="no column named 'when'"):
        predict(frame.rename(columns={"when": "time"}))


def test_python_takes_a_category_by_position_when_no_level_is_a_number(cases, tmp_path):
    model, x, expected, _ = cases["rbf"]
    model = replace(model, inputs=(*model.inputs[:2], Heading("kind", "category", levels=tuple("abcdef"))))
    assert python_module(model, tmp_path)["predict"](x) == pytest.approx(expected)


@needs_gcc
@pytest.mark.parametrize("name", CASES)
def test_c_agrees(cases, name, tmp_path):
    model, x, expected, allowed = cases[name]
    assert np.all(np.abs(list(map(c_function(model, tmp_path), x)) - expected) <= allowed)


@needs_gcc
def test_c_gives_nan_for_inputs_that_make_no_sense(cases, tmp_path):
    predict = c_function(cases["rbf"][0], tmp_path)
    assert np.isnan([predict(row) for row in ([np.nan, 1.7e9, 0], [1, np.inf, 0], [1, 1.7e9, np.nan])]).all()


@needs_gcc
def test_categories_that_are_numbers_stand_for_themselves(cases, tmp_path):
    model, x, expected, _ = cases["rbf"]
    levels = ("8", "4", "1", "0", "-2", "2.5")
    model = replace(model, inputs=(*model.inputs[:2], Heading("cylinders", "category", levels=levels)))
    raw = np.array(by_name(model, x), float)
    assert list(map(c_function(model, tmp_path), raw)) == pytest.approx(expected)
    assert python_module(model, tmp_path)["predict"](raw) == pytest.approx(expected)


@pytest.fixture(scope="module")
def recalculated(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    books = {name: workbook_bytes(model, x, Progress()) for name, (model, x, *_) in cases.items()}
    for name, book in books.items():
        (folder / f"{name}.xlsx").write_bytes(edited(book))
    mistakes = (r'<c r="A2".*?</c>', ""), (r'<c r="A3".*?</c>', '<c r="A3" t="inlineStr"><is><t>one</t></is></c>')
    (folder / "mistyped.xlsx").write_bytes(edited(books["rbf"], *mistakes))
    return recalculate(folder)


@needs_calc
@pytest.mark.parametrize("name", CASES)
def test_the_workbook_agrees(cases, recalculated, name):
    _, x, expected, allowed = cases[name]
    answers = [row[x.shape[1]] for row in recalculated[name][1:]]
    assert np.all(np.abs(np.array(answers[: len(x)]) - expected) <= allowed)
    assert set(answers[len(x) :]) <= {""}


@needs_calc
def test_the_workbook_keeps_text_as_text_and_withholds_doubtful_answers(recalculated):
    header, *lines = recalculated["mistyped"]
    assert header[:4] == [f"{FORMULA_NAME} (µm)", "when", "@kind", f"Predicted {MARKUP_NAME} (°C)"]
    assert {"=2+2", "<r><t>x</t></r>"} <= {row[2] for row in lines}
    assert [row[3] == "check the inputs" for row in lines[:3]] == [True, True, False]


def test_the_user_is_told_when_a_models_terms_cancel():
    fit = planned_project(KERNELS["rbf"]).result.fit
    function = fit.model.function
    # The same function, with its first term added and taken away a billion times over.
    centres, coefficients = function.centres[[0, 0]], [1e9, -1e9]
    padded = replace(
        function, centres=np.r_[function.centres, centres], coefficients=np.r_[function.coefficients, coefficients]
    )
    assert rounding_remark(fit) is None
    assert "nearly cancel" in rounding_remark(replace(fit, model=replace(fit.model, function=padded)))


def test_a_model_too_large_for_a_workbook_is_refused(cases):
    model = cases["large-x"][0]
    model = replace(
        model,
        inputs=tuple(Heading(f"x{index}") for index in range(2000)),
        plan=replace(model.plan, inputs=(Transform(),) * 2000),
    )
    for kernel, centres in ((named("rbf"), 1000), (Spline(spans=((0, 1),) * 2000), 1)):
        large = replace(model, function=Expansion(kernel, np.zeros((centres, 2000)), np.zeros(centres), 0.0))
        with pytest.raises(Refusal, match="export it as Python or C"):
            workbook_bytes(large, np.zeros((1, 2000)), Progress())
