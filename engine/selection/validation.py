"""Cross-validation of the whole automatic fit: every fold is tuned afresh, so the tuning can't flatter it."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.samples import Samples
from engine.progress import Progress
from engine.selection.automatic import auto_fit
from engine.selection.folds import split, thin
from engine.selection.given import standardising
from engine.selection.intervals import calibrate
from engine.selection.spectrum import Spectrum
from engine.selection.validated import Validation
from engine.svr.encoding import encode
from engine.svr.fit import Fit
from engine.svr.settings import Settings

MOST_ROWS = 10_000


def validate(fit: Fit, settings: Settings, progress: Progress | None = None) -> Validation:
    progress = progress or Progress()
    used = thin(len(fit.samples), MOST_ROWS, settings.seed)
    samples = fit.samples.take(used)
    folds = split(samples, 5, settings.seed)
    predicted, linear = np.empty((2, len(samples)))
    splits = folds.splits()
    for fold, (train, test) in enumerate(splits):
        progress.report(fold / len(splits), "Validating")
        model = auto_fit(samples.take(train), replace(settings, solver="auto"), progress.silent()).model
        predicted[test], linear[test] = model.predict(samples.x[test]), _linear(samples, train, test)
    held_out = np.full(len(fit.samples), np.nan)
    held_out[used] = predicted
    scores, log_spread = calibrate(fit.model, samples.x, samples.y, predicted)
    errors = samples.y - predicted
    rmse, total = float(np.sqrt(np.mean(errors**2))), float(samples.y.var())
    return Validation(
        rmse,
        float(np.abs(errors).mean()),
        1 - rmse**2 / total if total else 1.0,
        float(np.sqrt(np.mean((samples.y - linear) ** 2))),
        folds.description,
        held_out,
        scores,
        log_spread=log_spread,
    )


def _linear(samples: Samples, train: Ints, test: Ints) -> Floats:
    z = encode(samples.inputs, samples.x, standardising(encode(samples.inputs, samples.x[train])))
    ridge = Spectrum.of_features(z[train], np.ones(len(train))).best_ridge(samples.y[train])
    return samples.y[train].mean() + z[test] @ (ridge.dual @ z[train])
