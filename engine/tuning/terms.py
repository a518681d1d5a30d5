"""The terms that a sum can have, each with its priors. A prior is the mean and the spread of a logarithm."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.gp.hyperparameters import AMPLITUDE, RELEVANCES, SHARPNESS, Hyperparameters
from svr_lab.engine.kernels.additive import Bends, Levels
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Laplacian
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.timeline import Period

Prior = tuple[float, float]
Places = tuple[int, ...]


def opened(
    term: Term, amplitude: Prior | None = None, sharpness: Prior | None = None, relevances: float = 0.0
) -> Hyperparameters:
    """With `relevances`, each of its inputs has a scale of its own, of that spread."""
    made, inputs = Hyperparameters(term), len(term.columns)
    made = made.opened((AMPLITUDE, 0), *amplitude) if amplitude else made
    made = made.opened((SHARPNESS, 0), *sharpness) if sharpness else made
    if relevances and 1 < inputs <= thresholds.MOST_SCALED_INPUTS:
        return made.opened((RELEVANCES, 0), 0.0, relevances, places=np.arange(inputs))
    return made


def _shared(prior: Prior, places: Places, offset: float = 0.0) -> Prior:
    return prior[0] + offset - math.log(len(places)), prior[1]


def within_levels(labels: Places) -> Hyperparameters:
    """A factor that lets a term differ from one level to another."""
    prior = _shared(thresholds.CATEGORY_PRIOR, labels)
    return opened(Category(columns=labels), None, prior, thresholds.EFFECT_SPREAD)


def level_effects(labels: Places, size: float = 0.0) -> Hyperparameters:
    prior = _shared(thresholds.LEVELS_PRIOR, labels, size)
    return opened(Levels(columns=labels), prior, None, thresholds.EFFECT_SPREAD)


def slopes(numbers: Places, size: float) -> Hyperparameters:
    """`size` is the log of the target's variance over that of the first term."""
    prior = _shared(thresholds.SLOPES_PRIOR, numbers, size)
    return opened(Linear(columns=numbers), prior, None, thresholds.EFFECT_SPREAD)


def bends(numbers: Places, size: float, spread: float | None = None) -> Hyperparameters:
    made = opened(
        Bends(columns=numbers), _shared(thresholds.BENDS_PRIOR, numbers, size), None, spread or thresholds.EFFECT_SPREAD
    )
    return made.opened(("reach", 0), *thresholds.BENDS_REACH)


def joint_steps(numbers: Places, size: float) -> Hyperparameters:
    amplitude = thresholds.JOINT_STEPS_PRIOR[0] + size, thresholds.JOINT_STEPS_PRIOR[1]
    sharpness = _shared(thresholds.JOINT_STEPS_SHARPNESS, numbers)
    return opened(Laplacian(columns=numbers), amplitude, sharpness, thresholds.JOINT_STEPS_SPREAD)


@dataclass(frozen=True)
class SeriesTerms:
    """`time` is a feature's place, `gain` its scaled length for one raw unit, and `span` its scaled range.

    `size` is the log of the target's variance over that of the sum's first term.
    """

    time: int
    gain: float
    span: float
    size: float = 0.0

    def drift(self) -> Hyperparameters:
        return self._along(Linear(), thresholds.DRIFT_PRIOR)

    def trend(self, kernel: Term) -> Hyperparameters:
        return self._along(kernel, thresholds.TREND_PRIOR, thresholds.TREND_LENGTH)

    def wander(self) -> Hyperparameters:
        return self._along(Laplacian(), thresholds.WANDER_PRIOR, thresholds.WANDER_LENGTH)

    def cycle(self, period: Period) -> Hyperparameters:
        """Its shape may change slowly."""
        length = period.length * self.gain
        made = self._along(Periodic(period=length), thresholds.CYCLE_PRIOR)
        made = made.opened((SHARPNESS, 0), *thresholds.CYCLE_DETAIL)
        made = made.opened(("period", 0), math.log(length), 0.0 if period.exact else self.period_spread(length))
        return made * self._along(Laplacian(), None, thresholds.FADING_LENGTH)

    def period_spread(self, scaled_length: float) -> float:
        return thresholds.PERIOD_SPREAD * scaled_length / self.span

    def weekdays(self, weekday: int, day: float | None) -> Hyperparameters:
        """A level for each weekday or, with the length of a `day`, a course of the day for each."""
        levels = opened(
            Category(columns=(weekday,)), (thresholds.CYCLE_PRIOR[0] + self.size, thresholds.CYCLE_PRIOR[1])
        )
        if day is None:
            return levels * self._along(Laplacian(), None, thresholds.FADING_LENGTH)
        return levels * opened(Periodic(period=day * self.gain, columns=(self.time,)), None, thresholds.DAY_DETAIL)

    def _along(self, kind: Term, amplitude: Prior | None, length: Prior | None = None) -> Hyperparameters:
        return opened(
            replace(kind, columns=(self.time,)),
            amplitude and (amplitude[0] + self.size, amplitude[1]),
            length and (-length[0] - math.log(self.span), length[1]),
        )
