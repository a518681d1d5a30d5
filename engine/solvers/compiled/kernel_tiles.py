"""A kernel's values between a run of sources and a tile of targets, which all stay in the first-level cache."""

import math
from functools import lru_cache

import numpy as np
from numba import float64, int64, types

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.expression import Expression, S, apply, exp, symbol
from svr_lab.engine.kernels.indefinite import INDEFINITE
from svr_lab.engine.kernels.kernel import ABSOLUTE_DISTANCE, DOT_PRODUCT, SQUARED_DISTANCE, Kernel, Term
from svr_lab.engine.solvers.compiled.formulas import MOST_PARAMETERS, PARTS, FormulaTable, parameter_values
from svr_lab.engine.solvers.compiled.jit import helper, inlined, lean, reads
from svr_lab.engine.solvers.compiled.lanes import load, multiply_add, store, width, zeros

# How many sources meet a tile at a time. Sums then move to double precision, which keeps rounding small.
RUN = 64
# |x − z|² takes half the time as |x|² + |z|² − 2x·z, but loses digits where γ|z|² is above this.
NEAR_ORIGIN = 24.0

SQUARED, ABSOLUTE, DOT = -1, -2, -3
_BY_HAND = {SQUARED_DISTANCE: SQUARED, ABSOLUTE_DISTANCE: ABSOLUTE, DOT_PRODUCT: DOT}


def _added(kind: type[Term]) -> Expression:
    return S + symbol("weight") * kind.pair


def _profile_of(kind: type[Term], less_peak: bool) -> tuple[Expression, float]:
    """The formula to run, and a factor for S that it expects. For the commonest, that spares a multiplication."""
    if less_peak:
        return kind.profile_less_peak(), 1.0
    return (apply("exp2", S), -math.log2(math.e)) if kind.profile == exp(-S) else (kind.profile, 1.0)


_PAIRS = FormulaTable(("s", "weight", "x", "z"), ((kind, _added(kind)) for kind in PARTS if kind.pair not in _BY_HAND))
_PROFILES = FormulaTable(
    ("s",), ((kind, _profile_of(kind, less_peak)[0]) for kind in (*PARTS, *INDEFINITE) for less_peak in (False, True))
)
_add_pairs, _profile = _PAIRS.run, _PROFILES.run

# A form has a line of whole numbers and a line of floats for each term, and a weight for each column of the rows.
Form = tuple[Ints, Floats, Floats]
FORM = types.Tuple((reads(int64, 2), reads(float64, 2), reads(float64)))
PAIR, PROFILE, FIRST, STOP, ENDS_PRODUCT = range(5)
RATE, AMPLITUDE, PEAK = range(MOST_PARAMETERS, MOST_PARAMETERS + 3)


class Layout:
    """A kernel as the compiled loops take it. Each term has columns of its own in the rows that they are given.

    With `less_peak` they give the kernel less the constant `peak`.
    """

    def __init__(self, kernel: Kernel, inputs: int, less_peak: bool) -> None:
        whole, numbers, columns, weights, gains = [], [], list[Ints](), [], []
        self.peak = less_peak * kernel.constant_part
        for product in kernel.expanded:
            for place, term in enumerate(product, 1):
                kind, first = type(term), sum(map(len, columns))
                pair = _BY_HAND.get(term.pair) or _PAIRS.number(kind, _added(kind))
                formula, factor = _profile_of(kind, less_peak)
                profile = _PROFILES.number(kind, formula)
                whole.append((pair, profile, first, first + term.width(inputs), place == len(product)))
                numbers.append((*parameter_values(term), factor * term.rate, term.amplitude, less_peak * term.peak))
                columns.append(term.indices(inputs))
                weights.append(factor * term.weights(inputs))
                # The loops that are tuned by hand take their scales from the rows.
                scales = np.array(term.scales if pair < 0 and term.scales else np.ones(term.width(inputs)))
                gains.append(scales if pair == ABSOLUTE else np.sqrt(scales))
        self.form: Form = np.array(whole, np.int64), np.array(numbers), np.concatenate(weights)
        self._columns, self._gains = np.concatenate(columns), np.concatenate(gains)
        self._as_given = np.array_equal(self._columns, np.arange(inputs)) and (self._gains == 1).all()

    def rows(self, x: Floats) -> Floats:
        return x if self._as_given else x.take(self._columns, axis=1) * self._gains.astype(x.dtype)


layout_of = lru_cache(maxsize=64)(Layout)


@helper
def source_squares(form: Form, sources: Floats) -> Floats:
    """γ|x|², for each term that can use it."""
    whole, numbers, _ = form
    squares = np.zeros((len(whole), len(sources)), sources.dtype)
    for term in range(len(whole)):
        for j in range(len(sources) if whole[term, PAIR] == SQUARED else 0):
            square = 0.0
            for k in range(whole[term, FIRST], whole[term, STOP]):
                square += sources[j, np.uint64(k)] * sources[j, np.uint64(k)]
            squares[term, j] = square * numbers[term, RATE]
    return squares


@inlined
def scratch(form: Form, targets: Floats) -> tuple[Floats, Ints, Floats]:
    """A tile, a flag for each term, and three blocks of values, of which the first gets the result."""
    lanes, terms = width(targets), len(form[0])
    tile = np.empty((targets.shape[1] + terms, lanes), targets.dtype)
    return tile, np.empty(terms, np.int64), np.empty((3, RUN, lanes), targets.dtype)


@lean
def fill_tile(form: Form, targets: Floats, first: int, tile: Floats, dotted: Ints) -> None:
    """Lay targets side by side, over a line for each term to start sums from. Flag the terms set for dot products."""
    whole, numbers, _ = form
    inputs = targets.shape[1]
    for term in range(len(whole)):
        pair, begin, stop, rate = whole[term, PAIR], whole[term, FIRST], whole[term, STOP], numbers[term, RATE]
        near = pair == SQUARED and stop - begin > 2
        for lane in range(tile.shape[1]):
            row, square = np.uint64(min(first + lane, len(targets) - 1)), 0.0
            for k in range(np.uint64(begin), np.uint64(stop)):
                tile[k, lane] = targets[row, k]
                square += targets[row, k] * targets[row, k]
            tile[inputs + term, lane] = square * rate if pair == SQUARED else 0.0
            near &= abs(square * rate) < NEAR_ORIGIN
        dotted[term] = near or pair == DOT
        for k in range(begin, stop if dotted[term] else begin):
            store(tile, k * width(tile), load(tile, k * width(tile)) * (-2 * rate if near else rate))


@inlined
def _tuned_sums(
    form: Form,
    term: int,
    sources: Floats,
    squares: Floats,
    first: int,
    count: int,
    tile: Floats,
    dotted: int,
    out: Floats,
) -> None:
    """Two sources at once keep the pipeline full."""
    whole, lanes, rate = form[0], width(tile), form[1][term, RATE]
    begin, stop = whole[term, FIRST], whole[term, STOP]
    for j in range(0, count, 2):
        one, other = np.uint64(first + j), np.uint64(first + min(j + 1, count - 1))
        a = b = zeros(tile)
        if dotted:
            start = load(tile, (sources.shape[1] + term) * lanes)
            a, b = start + squares[one], start + squares[other]
            for k in range(begin, stop):
                z = load(tile, k * lanes)
                a, b = multiply_add(z, sources[one, np.uint64(k)], a), multiply_add(z, sources[other, np.uint64(k)], b)
        elif whole[term, PAIR] == ABSOLUTE:
            for k in range(begin, stop):
                z = load(tile, k * lanes)
                a, b = a + abs(z - sources[one, np.uint64(k)]), b + abs(z - sources[other, np.uint64(k)])
            a, b = a * rate, b * rate
        else:
            for k in range(begin, stop):
                z = load(tile, k * lanes)
                u, v = z - sources[one, np.uint64(k)], z - sources[other, np.uint64(k)]
                a, b = multiply_add(u, u, a), multiply_add(v, v, b)
            a, b = a * rate, b * rate
        store(out, j * lanes, a)
        store(out, (j + 1) * lanes, b)


@lean
def tile_values(
    form: Form, sources: Floats, squares: Floats, first: int, count: int, tile: Floats, dotted: Ints, blocks: Floats
) -> None:
    """Fill the first block, one line for each source."""
    whole, numbers, weights = form
    lanes, inputs, total, product = width(tile), sources.shape[1], blocks[0], blocks[1]
    alone = len(whole) == 1 and numbers[0, AMPLITUDE] == 1
    values, size = blocks[0 if alone else 2], count * lanes
    opening, adding, peak = True, False, 1.0
    for term in range(len(whole)):
        if whole[term, PAIR] < 0:
            _tuned_sums(form, term, sources, squares[term], first, count, tile, dotted[term], values)
        else:
            for t in range(0, size, lanes):
                store(values, t, zeros(tile))
            for k in range(whole[term, FIRST], whole[term, STOP]):
                given = (values, weights[k], (sources, first * inputs + k, inputs), load(tile, k * lanes))
                _add_pairs(whole[term, PAIR], numbers[term], size, values, given)
        _profile(whole[term, PROFILE], numbers[term], size, values, (values,))
        if alone:
            return
        # Both the product so far and this factor are held less their peaks, which are 0 unless that was asked for.
        amplitude, own_peak, ends = numbers[term, AMPLITUDE], numbers[term, PEAK], whole[term, ENDS_PRODUCT] != 0
        for t in range(0, size, lanes):
            value = load(values, t)
            value = (value if opening else load(product, t) * (value + own_peak) + value * peak) * amplitude
            store(total if ends else product, t, value + load(total, t) if ends and adding else value)
        peak = 1.0 if ends else peak * amplitude * own_peak
        opening, adding = ends, adding or ends
