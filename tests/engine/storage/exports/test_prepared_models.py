"""Exports of models that fill gaps, meet new levels, correct spectra, or have each kind of feature."""

import ctypes
import warnings
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports.c_code import c_source
from svr_lab.engine.storage.exports.python_code import python_source
from svr_lab.engine.storage.exports.workbook import workbook_bytes
from svr_lab.engine.svr.encoding import DAY, Feature
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.spectrum import Components, Correction, Spectrum
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.storage.exports.runners import by_name, c_function, edited, python_module, recalculate
from tests.engine.storage.exports.test_models import needs_calc, needs_gcc
from tests.engine.storage.made import gappy_dataset, spectra_dataset

CASES = ("gaps", "unrelated", "spectra", "sized-0", "sized-3", "kinds", "many-levels")


def sites(levels, rows=150, seed=0):
    """Days on both sides of 1970, and a site."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.integers(-400, 400, rows) * DAY / 4, rng.integers(levels, size=rows)])
    inputs = (Heading("day", "date"), Heading("site", "category", levels=tuple(f"s{i}" for i in range(levels))))
    y = np.sin(x[:, 1]) + (Feature(0, "weekday").of(x) > 4) + x[:, 0] / DAY / 100
    return Samples(inputs, Heading("y"), x, y, np.arange(rows))


def with_every_kind(samples):
    features = (Feature(0), Feature(0, "weekday"), Feature(1, "code"), Feature(1, "level", 2))
    kernel = named("rbf", gamma=0.5, columns=(0, 3)) + Category(columns=(1,)) + Category(columns=(2,))
    inputs = (Transform(0.0, 0.02 / DAY), Transform(), Transform(), Transform(0.2, 2.0))
    plan = Plan(kernel, 5.0, 0.01, features, inputs, Transform(), NoiseLevel(0.1), preparation=gap_preparation(samples))
    return fit_plan(samples, plan).model


def with_components(sizing):
    """Channels on both sides of another input."""
    rng = np.random.default_rng(sizing)
    samples = Samples.of_arrays(x := rng.normal(3, 1, (40, 7)), x[:, 0] + x[:, 3])
    parts = Components(Correction(), rng.normal(size=(6, 2)), rng.random((6, sizing)), np.array([0.3, -0.2]))
    spectrum = Spectrum((0, 1, 2, 4, 5, 6), np.arange(6.0), Heading("Channel"), parts)
    plan = Plan(
        named("rbf", gamma=0.1),
        5.0,
        0.01,
        tuple(map(Feature, range(3))),
        (Transform(),) * 3,
        Transform(),
        NoiseLevel(0.1),
    )
    return fit_plan(samples, replace(plan, preparation=replace(gap_preparation(samples), spectrum=spectrum))).model, x[
        :6
    ].copy()


@pytest.fixture(scope="module")
def cases():
    """Each model with new rows, of which the first is complete and the second has a gap."""
    made = {}
    x = gappy_dataset(30, seed=1).samples().x
    x[:5] = [
        [1, 2, 1.7e9, 0],
        [np.nan, 2, 1.7e9, 1],
        [np.nan, 2, 1.7e9, -1],
        [9999, np.nan, np.nan, 5],
        [1, 2, 1.7e9, -1],
    ]
    made["gaps"] = auto_fit(gappy_dataset().samples(), Settings()).model, x
    x = np.column_stack([np.tile([0, 1, 2], 8), np.repeat(np.arange(8), 3)]).astype(float)
    made["unrelated"] = auto_fit(Samples.of_arrays(x, x @ [1, 2]), Settings()).model, x[:4].copy()
    x = np.vstack([spectra_dataset(2, seed=1).samples().x, spectra_dataset(5, seed=2, gaps=0.1).samples().x])
    made["spectra"] = auto_fit(spectra_dataset().samples(), Settings()).model, x
    made |= {f"sized-{sizing}": with_components(sizing) for sizing in (0, 3)}
    for name, levels in (("kinds", 5), ("many-levels", 500)):
        x = sites(levels, 14, seed=1).x
        x[2:4, 1] = -1, np.nan
        made[name] = with_every_kind(sites(levels)), x
    for _, x in made.values():
        x[1, 0] = np.nan
    return made


def test_the_cases_are_what_they_claim(cases):
    preparation = cases["gaps"][0].plan.preparation
    assert preparation.marked == (0,)
    assert preparation.filling.shifts and preparation.filling.loadings.size and preparation.filling.scales[1].knee
    assert preparation.categories[0].has_empty
    assert not cases["unrelated"][0].plan.preparation.filling.loadings.size
    assert cases["spectra"][0].plan.preparation.components.sizing.size
    assert all(np.isfinite(model.predict(x)).all() for model, x in cases.values())


@pytest.mark.parametrize("name", CASES)
def test_python_agrees(cases, name, tmp_path):
    model, x = cases[name]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert python_module(model, tmp_path)["predict"](by_name(model, x)) == pytest.approx(model.predict(x), abs=1e-7)


@needs_gcc
@pytest.mark.parametrize("name", CASES)
def test_c_agrees(cases, name, tmp_path):
    model, x = cases[name]
    assert list(map(c_function(model, tmp_path), x)) == pytest.approx(model.predict(x), abs=1e-7)


@pytest.fixture(scope="module")
def recalculated(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    for name, (model, x) in cases.items():
        (folder / f"{name}.xlsx").write_bytes(edited(workbook_bytes(model, x, Progress())))
    return recalculate(folder)


@needs_calc
@pytest.mark.parametrize("name", CASES)
def test_the_workbook_agrees(cases, recalculated, name):
    model, x = cases[name]
    answers = [row[x.shape[1]] for row in recalculated[name][1:]]
    assert answers[: len(x)] == pytest.approx(model.predict(x), abs=1e-7)
    assert set(answers[len(x) :]) <= {""}


@needs_calc
def test_the_workbook_notes_gaps_and_new_levels(recalculated):
    notes = [row[7] for row in recalculated["gaps"][1:6]]
    assert notes == ["", "empty cells", "new level, empty cells", "empty cells", "new level"]


def test_python_notes_gaps_and_new_levels_and_predicts_nothing_from_nothing(cases, tmp_path):
    module, rows = python_module(cases["kinds"][0], tmp_path), [[0, "s1"], [None, "s9"], ["", None]]
    with pytest.warns(UserWarning, match="'site' has a level"):
        assert np.isnan(module["predict"](rows)).tolist() == [False, False, True]
    assert module["notes"](rows)[:2] == ["", "'day' is empty; 'site' has a new level"]
    assert module["notes"](rows)[2].startswith("no prediction")


@needs_gcc
def test_c_flags_gaps_and_new_levels_and_predicts_nothing_from_nothing(cases, tmp_path):
    model, rows = cases["kinds"][0], [[0, 1], [np.nan, 1], [0, 9], [np.nan, 0.5], [np.nan, np.nan]]
    assert list(map(c_function(model, tmp_path, "svr_notes", ctypes.c_int), rows)) == [0, 1, 2, 3, 4]
    assert np.isnan(c_function(model, tmp_path)(rows[-1]))


def test_many_levels_cost_little_more_than_their_names(cases):
    few, many = (cases[name] for name in ("kinds", "many-levels"))
    for size in (python_source, c_source, lambda model: workbook_bytes(model, few[1][:1], Progress())):
        assert len(size(many[0])) - len(size(few[0])) < 60 * 500
