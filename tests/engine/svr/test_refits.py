import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.refits import fit_to_score
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit


@pytest.mark.parametrize("noise", [1e-3, 0.03, 1.0])
def test_a_fit_that_is_only_scored_has_the_error_of_the_exact_one(noise):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2500, 4))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2 + rng.normal(0, noise, len(x))
    exact = auto_fit(Samples.of_arrays(x[:1500], y[:1500]), Settings())
    rough = fit_to_score(exact.samples, exact.model.plan, None, Progress())
    wanted, found = (np.std(fit.model.predict(x[1500:]) - y[1500:]) for fit in (exact, rough))
    assert found == pytest.approx(wanted, rel=0.005)
