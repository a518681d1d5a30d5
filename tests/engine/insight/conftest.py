import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.result import Result


@pytest.fixture(scope="session")
def fitted():
    """Makes a Result from samples, or from x and y."""

    def fit(*data, validated=False, **settings):
        samples, given = data[0] if len(data) == 1 else Samples.of_arrays(*data), Settings(**settings)
        made = auto_fit(samples, given)
        return Result(made, given, validate(made, given) if validated else None)

    return fit


@pytest.fixture(scope="session")
def noisy_sine(fitted):
    """sin x on [0, 9], with noise of σ = 0.05."""
    x = np.linspace(0, 9, 200)
    return fitted(x, np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 200), validated=True)


@pytest.fixture(scope="session")
def plane(fitted):
    """3 x1 − x2, beside an x3 that plays no part."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (150, 3)) * [1, 2, 5]
    return fitted(x, x @ [3, -1, 0] + rng.normal(0, 0.01, 150), kernel="linear")
