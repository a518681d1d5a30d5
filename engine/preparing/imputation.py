"""Learning to fill empty cells from the other inputs. The target takes no part, since a new row has none."""

import math
from collections.abc import Collection
from functools import partial

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, thin
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise.wild_values import beyond_gap
from svr_lab.engine.svr.filling import Filling, Shift, conditional, deferred, informative, standardised
from svr_lab.engine.svr.preparation import UNPREPARED, Levels, Preparation
from svr_lab.engine.svr.transform import Transform

MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 5000, 300_000, 200
MOST_FACTORS = 24
EM_STEPS, EM_PRECISION = 6, 0.002
# A column is skewed if one of its tails is so many times as long as the other.
SKEWED = 3.0
TAIL = 0.05
# In interquartile ranges past a quartile. A column with nothing further out has no wild values.
SUSPECT = 6.0
# How many of its ranges a filled channel may lie beyond its own.
CHANNELS_REACH = 2.0
LEAST_UNIQUENESS = 1e-6
# A category's means are kept if they account for this share of some number's variance, and aren't too many to store.
LEAST_SHIFT, MOST_SHIFTS = 0.05, 50_000


def gap_preparation(samples: Samples, channels: Collection[int] = ()) -> Preparation:
    """It is learned from a table without gaps too, for the sake of new rows. One input has no others to go by.

    A spectrum's `channels` follow each other in straight lines, even beyond their ranges, so they are not bent.
    """
    headings, has_empty = list(enumerate(samples.inputs)), np.isnan(samples.x.max(axis=0)).tolist()
    categories = tuple(Levels(i, len(each.levels), has_empty[i]) for i, each in headings if each.kind == "category")
    columns = tuple(index for index, each in headings if each.kind != "category")
    if not columns:
        return Preparation(categories)
    if len(headings) == 1:
        return UNPREPARED
    some = thin(len(samples), max(min(MOST_ROWS, MOST_CELLS // len(columns)), FEWEST_ROWS))
    x = Preparation(categories).coded(samples.x[some])
    return Preparation(categories, deferred(columns, partial(_filling, x, columns, categories, channels)))


def _filling(x: Floats, columns: tuple[int, ...], categories: tuple[Levels, ...], channels: Collection[int]) -> Filling:
    numbers, straight = x[:, columns], np.isin(columns, list(channels))
    ordinary = [_ordinary(values) for values in np.sort(numbers.T)]
    scales = tuple(map(_normalising, ordinary, straight))
    lowest, highest = (np.array([values[end] for values in ordinary]) for end in (0, -1))
    z = standardised(scales, numbers)
    known = informative(z) & (numbers >= lowest) & (numbers <= highest)
    z, shifts = np.where(known, z, 0.0), []
    for category in sorted(categories, key=lambda each: each.count):
        if (category.count + 1) * len(columns) <= MOST_SHIFTS:
            means = _level_means(z, known, x[:, category.input].astype(np.int64), category.count + 1)
            if means.any():
                shifts.append(Shift(category.input, means))
                z -= shifts[-1].of(x) * known
    reach = straight * CHANNELS_REACH * (highest - lowest)
    return Filling(columns, scales, lowest - reach, highest + reach, *_factor_model(z, known), tuple(shifts))


def _ordinary(ordered: Floats) -> Floats:
    """Without empty cells and wild values."""
    values = ordered[: np.searchsorted(ordered, np.inf)]
    if not len(values):
        return np.zeros(1)
    low, high = values[len(values) // 4], values[-1 - len(values) // 4]
    suspect = max(values[-1] - high, low - values[0]) > SUSPECT * (high - low) > 0
    return values[~beyond_gap(values)] if suspect else values


def _normalising(ordered: Floats, straight: bool) -> Transform:
    """A skewed column is bent as the log-normal law with the same median and tails would be."""
    tail = int(TAIL * len(ordered))
    low, middle, high = ordered[[tail, len(ordered) // 2, -1 - tail]].tolist()
    short, long = sorted((middle - low, high - middle))
    bend = Transform()
    if tail and not straight and long > SKEWED * short > 0:
        beyond = short * (short / (long - short))
        origin = low - beyond if middle - low == short else high + beyond
        bend = Transform(origin=origin, knee=max(beyond / 2, short / 1000))
    values = bend.forward(ordered)
    size = float(values[-1] - values[0]) or 1.0  # so that squares neither overflow nor vanish
    shares = (values - values[0]) / size
    shares -= (mean := float(shares.sum()) / len(shares))
    spread = size * math.sqrt(float(np.vecdot(shares, shares)) / len(shares)) or 1.0
    return Transform(float(values[0]) + size * mean, 1 / spread, bend.origin, bend.knee)


def _level_means(z: Floats, known: Bools, codes: Ints, levels: int) -> Floats:
    """Best linear unbiased predictions, with the variances of a one-way analysis, so rare levels shrink to 0."""
    sums, counts = (np.column_stack([np.bincount(codes, each, levels) for each in part.T]) for part in (z, known))
    rows, present = np.maximum(counts.sum(axis=0), 1), (counts > 0).sum(axis=0)
    explained, freedom = (sums**2 / np.maximum(counts, 1)).sum(axis=0), np.maximum(present - 1, 1)
    within = np.maximum(np.square(z).sum(axis=0) - explained, 0) / np.maximum(rows - present, 1) + LEAST_UNIQUENESS
    between = (explained - freedom * within) / np.maximum(rows - np.square(counts).sum(axis=0) / rows, 1)
    clear = (explained > within * (freedom + 3 * np.sqrt(2 * freedom))) & (rows > present + 2) & (between > LEAST_SHIFT)
    return clear * sums / (counts + within / np.maximum(between, LEAST_SHIFT))


def _factor_model(z: Floats, known: Bools) -> tuple[Floats, Floats]:
    """By EM. The doubt about the filled cells enters the covariance as further rows, which are drawn."""
    counts = known.sum(axis=0)
    rows = max(len(z) * (int(counts.sum()) / known.size) ** 2, 1.0)
    loadings, uniquenesses = _shrunk_factors(z / np.sqrt(np.maximum(counts, 1)), rows)
    # Each step leaves about this share of the error before it, and so does taking the empty cells for 0.
    if (missing := 1 - float(counts.min()) / len(z)) <= EM_PRECISION:
        return loadings, uniquenesses
    z, rng, gappy = z.copy(), np.random.default_rng(0), np.flatnonzero(~known.all(axis=1))
    for _ in range(sum(missing**power > EM_PRECISION for power in range(1, EM_STEPS + 1))):
        own, empty = z[gappy], ~known[gappy]
        means = conditional(own, ~empty, loadings, uniquenesses, np.zeros((1, sum(loadings.shape))))[0]
        # A draw from the prior, less its own conditional mean, is a draw of the doubt.
        draws = rng.standard_normal((len(own), loadings.shape[1])) @ loadings.T
        draws += rng.standard_normal(own.shape) * np.sqrt(uniquenesses)
        draws -= conditional(draws, ~empty, loadings, uniquenesses, np.zeros((1, sum(loadings.shape))))[0]
        z[gappy] = np.where(empty, means, own)
        loadings, uniquenesses = _shrunk_factors(np.vstack([z, draws * empty]) / np.sqrt(len(z)), rows)
    return loadings, uniquenesses


def _shrunk_factors(root: Floats, rows: float) -> tuple[Floats, Floats]:
    """For the covariance rootᵀ·root of so many rows, with its correlations shrunk as far as chance explains them."""
    spreads = np.sqrt(np.maximum(np.square(root).sum(axis=0), LEAST_UNIQUENESS))
    root, width = root / spreads, len(spreads)
    wide = width > len(root)
    values, vectors = np.linalg.eigh(root @ root.T if wide else root.T @ root)
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    # A correlation r has the sampling variance (1 − r²)² / n.
    pairs = width * (width - 1)
    squares = max(float(values @ values) - np.square(root).sum(), 1e-12)
    chance = pairs * max(1 - squares / max(pairs, 1), 0) ** 2 / rows
    if chance >= squares or not pairs:
        return np.zeros((width, 0)), spreads**2
    factors = min(MOST_FACTORS, width - 1, max(int(rows) // 3, 1), int((values > 1e-12).sum()))
    vectors = root.T @ vectors[:, :factors] / np.sqrt(values[:factors]) if wide else vectors[:, :factors]
    rest = values[factors:].sum() / (width - factors)
    # Chance can't make one input all but follow from the others, so the closer they do, the less is shrunk.
    left = np.maximum(1 - np.square(vectors) @ np.maximum(values[:factors] - rest, 0), LEAST_UNIQUENESS)
    kept = 1 - chance / squares * min(2 * math.sqrt(float(left.mean())), 1.0)
    loadings = vectors * np.sqrt(kept * np.maximum(values[:factors] - rest, 0))
    return loadings * spreads[:, None], (1 - kept + kept * left) * spreads**2
