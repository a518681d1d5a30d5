"""The input along which rows form a series, and the lengths of cycle that are worth trying on it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, group_means, ranks, thin
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.time_spans import WEEK, YEAR
from svr_lab.engine.errors import Refusal
from svr_lab.engine.noise.periodogram import FEWEST_CYCLES, HARMONICS, Periodogram
from svr_lab.engine.noise.serial import series_order
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import thresholds

# Quarters, weekdays, months, hours, weeks, and the hours of a week.
USUAL_STEPS = (4, 7, 12, 24, 52, 168)
FEWEST_TIMES = 12
# Steps are even if most are within this share of the usual one, as months are.
EVEN = 0.11
MULTIPLES = (1, 2, 3, 4)
MOST_ROWS, MOST_FITTED_ROWS, MOST_OTHER_INPUTS = 200_000, 5000, 30
ROWS_IN_A_CLUSTER = 16


@dataclass(frozen=True)
class Period:
    """A cycle's `length`, in raw units, and the log of the prior odds on it. One that isn't `exact` is tuned."""

    length: float
    odds: float = 0.0
    exact: bool = True


@dataclass(frozen=True)
class Timeline:
    """`step` is the usual gap between times, and `given` the lengths of cycle that the user stated, if any."""

    input: int
    is_date: bool
    step: float
    span: float
    is_even: bool
    given: tuple[float, ...] | None

    @staticmethod
    def of(samples: Samples, settings: Settings) -> Timeline | None:
        if (index := _time_input(samples, settings)) is None:
            return None
        times, is_date = np.unique(samples.x[:, index]), samples.inputs[index].kind == "date"
        given = tuple(length * (DAY if is_date else 1) for _, length in settings.periods if length)
        if len(times) < (2 if given else FEWEST_TIMES):
            return None
        gaps = np.diff(times)
        near = np.abs(gaps / (step := float(np.median(gaps))) - 1) < EVEN
        is_even = bool(near.mean() > 0.7)
        step = float(gaps[near].mean() if is_even else step / 2)
        span = float(times[-1] - times[0])
        return Timeline(index, is_date, max(step, 1e-7 * span), span, is_even, given if settings.periods else None)

    def periods(self, samples: Samples, known: Sequence[float], doubt: float = 0.0) -> list[Period]:
        """Those that the rows hint at, beside the cycles that are `known`. `doubt` adds to the odds against any."""
        some = samples.take(thin(len(samples), MOST_ROWS))
        if np.ptp(some.x[:, self.input]) < FEWEST_CYCLES * self.step:  # a wild time set the step, and is now left out
            return []
        seen = Periodogram.of(some.x[:, self.input], self._remainder(some, known), self.step)
        usual = [each for each in self._usual() if all(abs(each / other - 1) > 0.02 for other in known)]
        found = [Period(each, -thresholds.USUAL_PERIOD_ODDS) for each in usual if seen.support(each) > 1 + doubt]
        (peak, strength), odds = seen.strongest(known), -math.log(seen.resolved) - thresholds.ANY_PERIOD_ODDS
        for multiple in MULTIPLES if strength > math.log(seen.resolved) + thresholds.PEAK_BAR + doubt else ():
            length = multiple * peak
            # A peak lies within a fraction of a turn, over the whole span, of its true place.
            is_usual = any(abs(multiple / each - 1 / peak) * self.span < 0.3 for each in usual)
            plausible = multiple == 1 or seen.support(length) > seen.support(peak)
            if plausible and not is_usual and length * FEWEST_CYCLES <= self.span:
                found.append(Period(length, odds, exact=False))
        return found

    def _usual(self) -> Iterator[float]:
        counted = [self.step * steps for steps in USUAL_STEPS if self.is_even]
        # Times such as 1995.25 are years, or days.
        whole = [1.0] if self.is_even and not any(abs(each - 1) < 0.02 for each in counted) else []
        lengths = (DAY, WEEK, YEAR) if self.is_date else (*whole, *(1.0 if abs(e - 1) < 0.02 else e for e in counted))
        return (each for each in lengths if 1.9 * self.step < each < self.span / 1.5)

    def _remainder(self, samples: Samples, known: Sequence[float]) -> Floats:
        """What a smooth trend, the known cycles and the plain effects of the other inputs leave of the target."""
        times = (samples.x[:, self.input] - samples.x[:, self.input].min()) / self.span
        y, columns = samples.y / (np.abs(samples.y).max() or 1.0), list(np.vander(2 * times - 1, 4).T)
        for index, heading in enumerate(samples.inputs[:MOST_OTHER_INPUTS]):
            labels = ranks(samples.x[:, index]) if index != self.input else None
            if labels is not None and heading.kind == "category":
                y = y - group_means(labels, y)[labels]
            elif labels is not None:
                columns += list(np.vander(2 * labels / max(labels.max(), 1) - 1, 4).T[:3])
        for period in known:
            turns = np.arange(1, min(HARMONICS, period / self.step / 2) + 1e-6)[:, None] * (times * self.span / period)
            columns += [*np.sin(2 * np.pi * turns), *np.cos(2 * np.pi * turns)]
        basis, some = np.array(columns).T, thin(len(y), MOST_FITTED_ROWS)
        left = y - basis @ np.linalg.lstsq(basis[some], y[some], rcond=1e-6)[0]
        return np.clip(left, *np.quantile(left, (0.005, 0.995)))

    def sample(self, samples: Samples, limit: int, seed: int) -> Ints:
        """About so many rows, in clusters whose gaps are of every size, so that quick and slow changes both show."""
        if len(samples) <= limit:
            return np.arange(len(samples))
        order, random = np.argsort(samples.x[:, self.input], kind="stable"), np.random.default_rng(seed)
        edges = np.linspace(0, len(order), limit // ROWS_IN_A_CLUSTER + 1).astype(int)
        chosen = []
        for first, size in zip(edges[:-1], np.diff(edges), strict=True):
            reaches = size ** np.sort(random.uniform(size=ROWS_IN_A_CLUSTER)) - 1
            offsets = np.arange(ROWS_IN_A_CLUSTER) + (reaches * (1 - ROWS_IN_A_CLUSTER / size)).astype(int)
            chosen.append(first + (offsets + random.integers(size)) % size)
        return np.unique(order[np.concatenate(chosen)])


def _time_input(samples: Samples, settings: Settings) -> int | None:
    names = [heading.name for heading in samples.inputs]
    if len(named := {name for name, _ in settings.periods} - {""}) > 1:
        raise Refusal("Cycles can be given for only one input, which is the series' time.")
    for name in named:
        if name not in names or samples.inputs[names.index(name)].kind == "category":
            raise Refusal(f"A cycle needs an input that holds numbers or dates, and “{name}” is not one.")
        return names.index(name)
    usable = [index for index, each in enumerate(samples.inputs) if each.name not in settings.log]
    found = [index for index in usable if samples.inputs[index].kind == "date"]
    numbers = [index for index in usable if samples.inputs[index].kind == "number"]
    if not found and len(numbers) == 1:
        found = numbers
    elif not found and (times := series_order(samples)) is not None:
        found = [index for index in numbers if np.array_equal(samples.x[:, index], times)]
    if not found and any(length for _, length in settings.periods):
        raise Refusal("It is not clear which input is time, so name the one that has the cycle.")
    return found[0] if found else None
