from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result


def measured(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 3))
    return x, np.sin(5 * x[:, 0]) + 3 * x[:, 1] + x[:, 2] + rng.normal(0, 0.1, rows)


@pytest.fixture(scope="module")
def result():
    """With gaps, and an instrument's code for an overload."""
    x, y = measured(80, 0)
    x[::9, 2], x[5, 1] = np.nan, 9.9e37
    fit = auto_fit(Samples.of_arrays(x, y), Settings())
    return Result(fit, Settings(), validate(fit, Settings()))


def test_an_absurd_input_spoils_neither_the_fit_nor_its_intervals(result):
    x, y = measured(500, 1)
    lower, upper = interval(result, x, 0.95)
    assert np.std(result.fit.model.predict(x) - y) < 0.2
    assert np.mean((lower < y) & (y < upper)) > 0.88
    assert np.median(upper - lower) < 1


@pytest.mark.parametrize("code", [1e9, 9.9e37])
def test_an_absurd_value_of_the_only_input_leaves_the_curve_alone(code):
    random = np.random.default_rng(1)
    x = random.uniform(0, 5, 80)
    y = 3 * np.sin(x) + x + random.normal(0, 0.1, 80)
    fit = auto_fit(Samples.of_arrays(np.r_[code, x[1:]], y), Settings())
    lower, upper = interval(Result(fit, Settings(), validate(fit, Settings())), x[1:, None], 0.95)
    assert np.mean((lower < y[1:]) & (y[1:] < upper)) > 0.88
    assert np.median(upper - lower) < 1


def test_a_fit_that_overflows_is_refused_an_interval(result):
    model, plan = result.fit.model, result.fit.model.plan
    plan = replace(plan, inputs=(replace(plan.inputs[0], gain=1e308), *plan.inputs[1:]))
    edited = replace(result, fit=replace(result.fit, model=replace(model, plan=plan)))
    with np.errstate(all="ignore"), pytest.raises(Refusal, match="too large"):
        interval(edited, measured(3, 1)[0], 0.95)
