"""Generated samples whose true function is known."""

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.result import Result


def wave(x):
    return np.sin(4 * x[:, 0])


def inputs(rows, columns=1, seed=0):
    return np.random.default_rng([seed, 1]).uniform(-1, 1, (rows, columns))


def noisy(function=wave, rows=150, columns=1, sigma=0.1, seed=0):
    """`sigma` is a number or a function of the inputs."""
    x = inputs(rows, columns, seed)
    size = sigma(x) if callable(sigma) else sigma
    return Samples.of_arrays(x, function(x) + size * np.random.default_rng([seed, 2]).normal(size=rows))


def fitted(x, y, **settings):
    return auto_fit(Samples.of_arrays(np.array(x, float), np.array(y, float)), Settings(**settings))


def validated(samples, settings=Settings()):
    fit = auto_fit(samples, settings)
    return Result(fit, settings, validate(fit, settings))


def miss(fit, function=wave, x=None):
    """The RMSE against the true function, on new inputs."""
    x = inputs(400, fit.samples.x.shape[1], seed=99) * 0.95 if x is None else x
    return float(np.sqrt(np.mean((fit.model.predict(x) - function(x)) ** 2)))
