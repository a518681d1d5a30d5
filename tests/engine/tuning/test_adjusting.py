import numpy as np
import pytest

from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning.automatic import adjusted_plan, auto_fit
from tests.engine.tuning.made import miss, noisy


def curve(x):
    return np.exp(2 * x[:, 0])


@pytest.fixture(scope="module")
def fit():
    return auto_fit(noisy(curve, 200, 2, lambda x: 0.1 * curve(x)), Settings())


def test_unchanged_settings_keep_the_fit(fit):
    assert fit_plan(fit.samples, adjusted_plan(fit, Settings())).fitted == pytest.approx(fit.fitted, abs=1e-3)


@pytest.mark.parametrize(
    "given",
    [
        {"epsilon": 0.1},
        {"C": 2000.0},
        {"nu": 0.5},
        {"slack": 2},
        {"gamma": 0.3},
        {"scale": False},
        {"noise": NoiseSpec("laplace")},
        *({"kernel": name} for name in KERNEL_NAMES if name != "linear"),
    ],
    ids=str,
)
def test_any_change_gives_a_usable_plan(fit, given):
    plan = adjusted_plan(fit, Settings(**given))
    scaled = {*plan.inputs, plan.target} != {Transform()}
    found = {**plan.kernel.setting_values, "kernel": plan.kernel.name, "noise": plan.noise.spec, "scale": scaled}
    assert scaled == given.get("scale", True)
    assert {name: found[name] if name in found else getattr(plan, name) for name in given} == given
    assert miss(fit_plan(fit.samples, plan), curve) < fit.samples.y.std() / 2


@pytest.mark.parametrize("scale", [True, False])
def test_with_everything_given_it_is_the_automatic_fit_s_plan(fit, scale):
    settings = Settings(kernel="rbf", gamma=0.5, C=5, epsilon=0.1, scale=scale)
    adjusted = fit_plan(fit.samples, adjusted_plan(fit, settings))
    assert adjusted.fitted == pytest.approx(auto_fit(fit.samples, settings).fitted, abs=1e-6)
