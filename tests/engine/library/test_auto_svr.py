import pickle
from base64 import b64decode
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from svr_lab import AutoSVR
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.library import auto_svr, parameters
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.library.made import NOISE, harvests, split

FRAME, YIELD = harvests(90)
NEW, NEW_YIELD = harvests(400, seed=1)
QUICK = {"kernel": "rbf", "gamma": 0.05, "C": 30, "epsilon": 0.05}


@pytest.fixture(scope="module")
def model():
    return AutoSVR().fit(FRAME, YIELD)


def test_an_array_gets_the_engines_automatic_fit():
    x, y, new = split(50, 2)
    fit, model = auto_fit(Samples.of_arrays(x, y), Settings()), AutoSVR().fit(x, y)
    np.testing.assert_allclose(model.predict(new), fit.model.predict(new))
    assert (model.reasons_, model.details_["C"]) == (fit.model.plan.reasons, fit.model.plan.C)


def test_a_frame_of_mixed_kinds_is_predicted_to_about_its_noise(model):
    assert np.std(model.predict(NEW) - NEW_YIELD) < 1.6 * NOISE
    assert list(model.feature_names_in_) == list(FRAME)


@pytest.mark.parametrize(
    "respelt",
    [
        lambda frame: frame[frame.columns[::-1]].assign(other=[{}] * len(frame)),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.astype(str),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype({"seed": float, "fed": float, "site": "category"}),
        lambda frame: frame.assign(sown=frame.sown.dt.date),
        lambda frame: frame.assign(sown=frame.sown.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    ],
    ids=["reordered", "objects", "texts", "nullable", "numbers", "dates", "zone"],
)
def test_the_same_rows_in_another_form_get_the_same_prediction(model, respelt):
    np.testing.assert_allclose(model.predict(respelt(NEW[:12])), model.predict(NEW)[:12], atol=1e-9)


def test_gaps_and_new_levels_are_predicted_with_a_note():
    gappy = FRAME.astype({"fed": "boolean"}).mask(np.random.default_rng(0).random(FRAME.shape) < 0.04)
    model = AutoSVR().fit(gappy, YIELD)
    assert model.details_["rows"] == len(FRAME)
    new = pd.concat([FRAME[:1]] * 3, ignore_index=True)
    new.loc[1, "rain (mm)"], new.loc[2, "site"] = np.nan, "west"
    plain, filled, strange = model.predict_notes(new)
    assert (plain, "“rain (mm)”, filled" in filled, "“west” is a new level" in strange) == ("", True, True)
    assert np.abs(model.predict(new) - YIELD[0]).max() < np.ptp(YIELD) / 2


def test_a_row_that_cannot_be_predicted_is_nan_with_a_warning():
    model = AutoSVR().fit(np.arange(9.0)[:, None], 2 * np.arange(9.0))
    with pytest.warns(UserWarning, match="NaN for 1 row.* position 1"):
        np.testing.assert_allclose(model.predict([[2.5], [np.nan]]), [5, np.nan], atol=0.01)


def test_labels_and_empty_columns_are_passed_over():
    extended = FRAME.assign(plot=[f"P{row}" for row in FRAME.index], remark=np.nan)
    model = AutoSVR(**QUICK).fit(extended, YIELD)
    assert (model.details_["inputs"], model.n_features_in_) == (list(FRAME), 7)
    assert "plot (a different text in most rows)" in model.notes_[0]
    np.testing.assert_array_equal(model.predict(extended.to_numpy()), model.predict(FRAME))


def test_validation_runs_once_and_only_when_it_is_needed(monkeypatch):
    calls, validate = [], auto_svr.validate
    monkeypatch.setattr(auto_svr, "validate", lambda *given: calls.append(1) or validate(*given))
    pipeline = make_pipeline(AutoSVR(**QUICK)).fit(FRAME, YIELD)
    model = pipeline[0]
    pipeline.predict(NEW), pipeline._repr_html_(), pickle.dumps(model)
    assert ("Not validated" in model._repr_html_(), calls, model.details_["validation_rmse"]) == (True, [], None)

    lower, upper = model.predict_interval(NEW, level=0.8).T
    assert np.mean((lower < NEW_YIELD) & (upper > NEW_YIELD)) == pytest.approx(0.8, abs=0.12)
    assert model.validate().rmse == pytest.approx(np.std(model.predict(NEW) - NEW_YIELD), rel=0.4)
    assert (calls, model.details_["validation_rmse"]) == ([1], model.validate().rmse)
    assert model.fit(FRAME[:50], YIELD[:50]).details_["validation_rmse"] is None


def test_a_notebook_shows_the_summary_and_a_plot(tmp_path):
    model = AutoSVR(**QUICK)
    assert "AutoSVR" in model._repr_html_()
    text = str(model.fit(FRAME, YIELD.rename("<b>yield")).summary())
    assert f"R² {model.validate().r2:.3f}" in text
    page = model._repr_mimebundle_()["text/html"]
    assert (f"R² {model.validate().r2:.3f}" in page, "<b>yield" in page) == (True, False)
    assert b64decode(page.partition("base64,")[2].partition('"')[0]).startswith(b"\x89PNG")
    model.plot("sown").save(tmp_path / "fit.svg")
    assert "sown" in (tmp_path / "fit.svg").read_text("utf-8")


def test_groups_are_held_out_whole_and_weightless_rows_left_out():
    x, y, _ = split(48, 2)
    model = AutoSVR(**QUICK).fit(x, y, sample_weight=np.arange(48) >= 3, groups=np.repeat(list("abcdef"), 8))
    assert (model.details_["rows"], model.details_["specimens"]) == (45, 6)
    assert "group" in model.validate().folds


def test_assumptions_hold_in_the_fit():
    dose = np.linspace(1, 9, 40)[:, None]
    response = np.clip(dose[:, 0] - 3, 0, 4) + np.random.default_rng(0).normal(0, 0.4, 40)
    model = AutoSVR(monotone="up", target_range=(0, None)).fit(dose, response)
    curve = model.predict(np.linspace(1, 9, 200)[:, None])
    assert curve.min() >= 0
    assert np.diff(curve).min() > -1e-4


def test_a_given_cycle_is_carried_forward():
    days = np.arange(84)
    frame = pd.DataFrame({"day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")})
    truth = np.sin(2 * np.pi * days / 7)
    noisy = truth[:70] + np.random.default_rng(0).normal(0, 0.1, 70)
    model = AutoSVR(periods="1week", time="day").fit(frame[:70], noisy)
    assert 7 in [term["period"] for term in model.details_["terms"]]
    np.testing.assert_allclose(model.predict(frame[70:]), truth[70:], atol=0.2)


def test_every_setting_has_a_parameter_that_gives_it_back():
    channels = pd.DataFrame(np.random.default_rng(0).random((len(FRAME), 12))).add_prefix("nm ")
    dataset = AutoSVR(**QUICK).fit(FRAME.join(channels), YIELD)._project.dataset
    some = {"kernel": "rbf", "gamma": 2, "C": 3, "nu": 0.3, "noise": ("student-t", 5), "random_state": 4, "tol": 1e-4}
    some |= {"monotone": {0: "up"}, "log": ["rain (mm)", "y"], "target_range": (None, 9), "proportional": False}
    some |= {"periods": {"sown": [7, "12h"]}, "terms": ["joint=no", "effect:site"], "spectrum": range(5, 17)}
    others = {"kernel": "poly", "degree": 2, "coef0": 1, "epsilon": 0.1, "slack": 2, "scale": False, "solver": "qp"}
    reached = set()
    for given in (some, others, {"knots": 9, "specimens": "rows", "monotone": "down", "periods": [], "spectrum": []}):
        settings = parameters.settings_of(AutoSVR(**given).get_params(), dataset)
        again = clone(AutoSVR(**parameters.parameters_of(settings, dataset)))
        again._validate_params()
        assert parameters.settings_of(again.get_params(), dataset) == settings
        reached |= {field.name for field in fields(Settings) if getattr(settings, field.name) != field.default}
    assert reached == {field.name for field in fields(Settings)}


@pytest.mark.parametrize(
    ("given", "arguments", "cause"),
    [
        ({}, {"y": YIELD.mask(YIELD > 3)}, "y contains NaN"),
        ({}, {"y": FRAME.site}, "y must be numbers"),
        ({}, {"X": FRAME.assign(depth=np.inf)}, "“depth” holds an infinite value"),
        ({}, {"X": FRAME.assign(sown="01/02/2024")}, "convert that column"),
        ({}, {"X": FRAME[:0], "y": []}, "0 sample"),
        ({}, {"groups": [1, 2]}, "groups must have"),
        ({}, {"errors": 0 * YIELD}, "not positive"),
        ({"C": -1}, {}, "C must be a number above 0"),
        ({"epsilon": 0.1, "nu": 0.5}, {}, "either ε or ν"),
        ({"noise": ("student-t", "wide")}, {}, "noise must be"),
        ({"monotone": {"site": "up"}}, {}, "which “site” is not"),
        ({"monotone": {"sown": "sideways"}}, {}, "sideways"),
        ({"log": ["sown"]}, {}, "which “sown” is not"),
        ({"time": "harvested"}, {}, "time names the column 'harvested'"),
        ({"terms": ["bend"]}, {}, "terms takes line"),
        ({"periods": -3}, {}, "length of a cycle"),
        ({"target_range": (1, 2, 3)}, {}, "target_range"),
    ],
)
def test_bad_input_to_fit_names_its_cause(given, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        AutoSVR(**given).fit(**{"X": FRAME, "y": YIELD} | arguments)


@pytest.mark.parametrize(
    ("new", "level", "cause"),
    [
        (NEW.drop(columns="site"), 0.9, "needs the column “site”"),
        (NEW.to_numpy()[:, :3], 0.9, "3 features"),
        (NEW.assign(sown=5.0), 0.9, "“sown” doesn't hold the kind"),
        (NEW.assign(**{"rain (mm)": np.inf}), 0.9, "infinite"),
        (NEW, 95, "between 0 and 1"),
    ],
)
def test_bad_input_to_predict_names_its_cause_before_any_validation(model, new, level, cause):
    with pytest.raises(ValueError, match=cause):
        model.predict_interval(new, level)
    assert model.details_["validation_rmse"] is None


@pytest.mark.parametrize("spelt", [lambda t: t.strftime("%H:%M:%S"), lambda t: t.time, lambda t: t - t.normalize()])
def test_a_date_and_a_time_of_day_are_one_input(spelt):
    times = pd.date_range("2024-03-01", periods=60, freq="3h")
    apart, y = pd.DataFrame({"Date": times.normalize(), "Time": spelt(times)}), np.sin(np.arange(60) / 5)
    model, whole = AutoSVR(**QUICK).fit(apart, y), pd.DataFrame({"moment": times})
    assert (model.details_["inputs"], list(model.feature_names_in_)) == (["Date + Time"], ["Date", "Time"])
    assert model.predict(apart) == pytest.approx(AutoSVR(**QUICK).fit(whole, y).predict(whole))
