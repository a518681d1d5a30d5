"""Conformal scores: held-out errors in units of their size, which may follow the inputs, a category or the signal."""

from collections.abc import Iterator

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, group_means, ranks
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise.heteroscedastic import Basis, best_log_size, level_bases, smooth_bases
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.model import Model

# The log-likelihood that a varying size must win. With less, the width would follow chance.
LEAST_GAIN = 4.0
MOST_SIZES = 3
# Scores are bunched if they are worth less than this share of as many independent ones.
BUNCHED = 0.7


def described(model: Model, x: Floats, scaled: Floats, middle: Floats) -> Floats:
    """What the errors' size may depend on: the scaled inputs, the scaled prediction, and each category's code."""
    codes = model.plan.preparation.coded(x)[:, [heading.kind == "category" for heading in model.inputs]]
    return np.column_stack([scaled, middle, codes])


def local_size(model: Model, log_sizes: tuple[Expansion, ...], rows: Floats) -> Floats:
    """For rows as `described` gives them."""
    size = np.ones(len(rows)) if model.plan.noise.profile is None else model.plan.noise.ratio(rows)
    return size * np.exp(sum(each(rows[:, : each.centres.shape[1]]) for each in log_sizes))


def calibrate(model: Model, samples: Samples, held_out: Floats) -> tuple[Floats, tuple[Expansion, ...], float]:
    """The sorted scores of out-of-fold predictions, the logs of the sizes that divide them, and their freedom."""
    target = model.plan.target
    middle = target.forward(held_out)
    rows = described(model, samples.x, model.scaled(samples.x), middle)
    scores, found = (target.forward(samples.y) - middle) / local_size(model, (), rows), list[Expansion]()
    labels = np.arange(len(scores)) if samples.specimens is None else samples.specimens.labels
    # Errors that come in bunches would each vouch for the others, so then one row speaks for each specimen.
    bunched = _freedom(scores, labels) < BUNCHED * len(scores)
    voices = np.unique(labels, return_index=True)[1] if bunched else np.arange(len(scores))
    bases = list(_bases(rows[voices], model.plan.features))
    while len(found) < MOST_SIZES and (size := best_log_size(bases, rows[voices], scores[voices], LEAST_GAIN)):
        logs = size.log_ratio(rows)
        logs[voices] = size.held_out
        scores = scores * np.exp(-logs)
        found.append(size.log_ratio)
        bases = [basis for basis in bases if basis.kernel.terms[0].columns != size.log_ratio.kernel.terms[0].columns]
    return np.sort(np.abs(scores)), tuple(found), _freedom(scores, labels)


def _bases(rows: Floats, features: tuple[Feature, ...]) -> Iterator[Basis]:
    yield from smooth_bases(rows, tuple(place for place, each in enumerate(features) if not each.is_label))
    if len(features) > 1:
        yield from smooth_bases(rows, (len(features),))
    weekdays = [place for place, each in enumerate(features) if each.kind == "weekday"]
    yield from level_bases(rows, (*weekdays, *range(len(features) + 1, rows.shape[1])))


def _freedom(scores: Floats, labels: Ints) -> float:
    """Satterthwaite's degrees of freedom for the mean square, from its parts between and within specimens."""
    labels = ranks(labels)
    scores, specimens = scores / (np.abs(scores).max() or 1.0), int(labels.max()) + 1
    means = group_means(labels, scores)[labels]
    between, within = float(np.mean(means**2)), float(np.mean((scores - means) ** 2))
    # Each was judged by a fit to the others, which ties them together.
    apart = max(specimens - 1, 1)
    return (between + within) ** 2 / (between**2 / apart + within**2 / (len(scores) - specimens)) if within else apart
