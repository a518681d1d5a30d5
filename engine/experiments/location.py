"""The theory's own setting, simulated: how precisely the ε-insensitive loss estimates the centre of the noise."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.experiments.estimates import Estimate, mean_of
from svr_lab.engine.experiments.outcome import Outcome, band_of, columns_of, facts_of, in_words
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.figures.figure import Axis, Figure, Layer, Points, Rule
from svr_lab.engine.progress import Progress
from svr_lab.engine.theory.efficiency import variance
from svr_lab.engine.theory.figures import LARGEST_TAU, merit, merit_axis, merit_curve
from svr_lab.engine.wording import number

MOST_ROWS = 1_000_001
MOST_TRIALS = 200_000
_VALUES_PER_BLOCK = 500_000


def location(setup: Setup, runner: Runner[Outcome]) -> Outcome:
    setup.check(MOST_ROWS, MOST_TRIALS)
    rows, noise = setup.recipe.rows, setup.noise
    taus = np.union1d(np.arange(round(10 * LARGEST_TAU) + 1) / 10, [setup.best_tau])
    taus = taus[taus <= noise.reach]
    size = int(np.clip(_VALUES_PER_BLOCK // rows, 1, 500))

    def block(index: int, progress: Progress) -> Floats:
        progress.check()
        rng = np.random.default_rng([setup.recipe.seed, index])
        samples = noise.sample(rng, min(size, setup.trials - index * size) * rows).reshape(-1, rows)
        samples.sort()
        estimates = location_estimates(samples, taus, setup.slack)
        return rows * np.column_stack([estimates, samples.mean(1), location_estimates(samples, np.zeros(1), 1)]) ** 2

    return runner.run(
        block, math.ceil(setup.trials / size), lambda squares, seconds: _outcome(setup, taus, squares, seconds)
    )


def location_estimates(ordered: Floats, epsilons: Floats, slack: int) -> Floats:
    """For each sorted sample and each ε, the centre with the least loss; the middle one if there are many."""
    return _absolute_estimates(ordered, epsilons) if slack == 1 else _squared_estimates(ordered, epsilons)


def _absolute_estimates(ordered: Floats, epsilons: Floats) -> Floats:
    """As |r|_ε = (|r − ε| + |r + ε|)/2 − ε, the estimate is the median of all x − ε and x + ε together.

    Bisection finds how many of the lower half are of the kind x + ε.
    """
    n = ordered.shape[1]
    padded = np.pad(ordered, ((0, 0), (1, 1)), constant_values=((0, 0), (-np.inf, np.inf)))

    def smallest(rank: Ints) -> Floats:
        return np.take_along_axis(padded, rank, 1)

    taken = np.zeros((len(ordered), len(epsilons)), np.int64)
    for bit in reversed(range(n.bit_length())):
        more = np.minimum(taken + (1 << bit), n)
        taken = np.where(smallest(more) + epsilons < smallest(n - more + 1) - epsilons, more, taken)
    below = np.maximum(smallest(taken) + epsilons, smallest(n - taken) - epsilons)
    above = np.minimum(smallest(taken + 1) + epsilons, smallest(n - taken + 1) - epsilons)
    return (below + above) / 2


def _squared_estimates(ordered: Floats, epsilons: Floats) -> Floats:
    """Bisection on the loss's slope, which running sums give from the counts on either side of the tube."""
    samples, n = ordered.shape
    sums = np.pad(ordered.cumsum(1), ((0, 0), (1, 0)))
    # Shifted apart, the samples form one sorted array that a single call can search.
    sample = np.arange(samples)[:, None]
    shift = sample * (np.ptp(ordered) + 2 * epsilons.max() + 1)
    joined = (ordered + shift).ravel()
    least, most = ordered[:, :1], ordered[:, -1:]
    low, high = least, most
    for _ in range(30):
        centre = (low + high) / 2
        lower, upper = centre - epsilons, centre + epsilons
        below, within = (np.searchsorted(joined, edge + shift) - n * sample for edge in (lower, upper))
        pull = sums[sample, below] - below * lower + sums[:, -1:] - sums[sample, within] - (n - within) * upper
        low, high = np.where(pull > 0, centre, low), np.where(pull > 0, high, centre)
    return np.where(most - least <= 2 * epsilons, least + most, low + high) / 2


def _outcome(setup: Setup, taus: Floats, squares: Floats, seconds: float) -> Outcome:
    noise = setup.noise

    def merit_of(columns: int | slice) -> Estimate:
        # An interval that reaches below zero says only that the variance may be small.
        return mean_of(squares[:, columns]).mapped(lambda found: merit(noise, np.where(found > 0, found, np.nan)))

    measured, mean, median = merit_of(slice(-2)), merit_of(-2), merit_of(-1)
    theory = merit(noise, variance(noise, taus, setup.slack))
    name = "variance" if noise.fisher is None else "efficiency"
    best = int(np.abs(taus - setup.best_tau).argmin())
    return Outcome(
        setup,
        len(squares),
        seconds,
        (_figure(setup, taus, measured, float(mean.value), float(median.value)),),
        {"tau": taus, "epsilon": taus * setup.recipe.sigma} | columns_of(name, measured) | {"theory": theory},
        facts_of("mean", mean) | facts_of("median", median) | {"best_tau": setup.best_tau, "rows": setup.recipe.rows},
        (
            f"At the best ε/σ = {number(taus[best])} the measured {name} is {in_words(merit_of(best))}.",
            f"The theory's limit for large samples is {number(theory[best])}.",
            *(
                ("This noise has no finite Fisher information, so no Cramér–Rao bound.",)
                if noise.fisher is None
                else ()
            ),
        ),
    )


def _figure(setup: Setup, taus: Floats, measured: Estimate, mean: float, median: float) -> Figure:
    curve, best = merit_curve(setup.noise, setup.slack)
    layers: tuple[Layer, ...] = (
        *band_of(taus, measured, "orange"),
        replace(curve, label="theory"),
        replace(best, label="best"),
        Points(taus, measured.value, size=6, tone="orange", label="measured, 95% band"),
        Rule(mean, vertical=False, tone="purple", label=f"mean, {number(mean)}"),
        Rule(median, vertical=False, dash="dotted", tone="red", label=f"median, {number(median)}"),
    )
    if setup.noise.fisher is not None:
        layers += (Rule(1.0, vertical=False, dash="solid", tone="muted", label="Cramér–Rao bound"),)
    axis = merit_axis(setup.noise, setup.slack)
    if axis.limits:
        axis = replace(axis, limits=(axis.limits[0], max(axis.limits[1], 1.05 * np.nanmax([*measured.value, mean]))))
    return Figure(Axis("ε/σ"), axis, layers)
