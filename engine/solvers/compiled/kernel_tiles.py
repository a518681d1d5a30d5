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
from svr_lab.engine.solvers.compiled.lanes import larger, load, multiply_add, store, width, zeros

# How many sources meet a tile at a time. Sums then move to double precision, which keeps rounding small.
RUN = 64
# |x − z|² takes half the time as |x|² + |z|² − 2x·z, and |x − z| as 2 max(x, z) − x − z. Both lose digits where z's own
# part of S is above this, or four times this.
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

# A form has a line of whole numbers and a line of floats for each term. Each term has columns of its own in a tile,
# and for each of those the form has the input that fills it, and a line of floats.
Form = tuple[Ints, Floats, Ints, Floats]
FORM = types.Tuple((reads(int64, 2), reads(float64, 2), reads(int64), reads(float64, 2)))
PAIR, PROFILE, FIRST, STOP, ENDS_PRODUCT, ON_LABELS = range(6)
WEIGHT, GAIN = range(2)
RATE, AMPLITUDE, PEAK = range(MOST_PARAMETERS, MOST_PARAMETERS + 3)


def nanoseconds_per_byte(kernel: Kernel, inputs: int) -> float:
    """Roughly what a value costs. Choices rest on estimates, not on a clock, so that fits repeat exactly."""
    return sum(0.07 + 0.005 * term.width(inputs) for term in kernel.terms)


class Layout:
    """A kernel as the compiled loops take it. With `less_peak` they give the kernel less the constant `peak`.

    A term on `labels` is worked out once for neighbouring sources that agree in them.
    """

    def __init__(self, kernel: Kernel, inputs: int, less_peak: bool) -> None:
        whole, numbers, columns, weights, gains = [], [], list[Ints](), [], []
        self.peak, self.labels = less_peak * kernel.constant_part, list[int]()
        self.nanoseconds = nanoseconds_per_byte(kernel, inputs)
        for product in kernel.expanded:
            for place, term in enumerate(product, 1):
                kind, first = type(term), sum(map(len, columns))
                pair = _BY_HAND.get(term.pair) or _PAIRS.number(kind, _added(kind))
                formula, factor = _profile_of(kind, less_peak)
                profile = _PROFILES.number(kind, formula)
                on_labels = len(kernel.terms) > 1 and term.stationary and term.pair.uses("greater")
                self.labels += [k for k in term.indices(inputs).tolist() if on_labels and k not in self.labels]
                whole.append((pair, profile, first, first + term.width(inputs), place == len(product), on_labels))
                numbers.append((*parameter_values(term), factor * term.rate, term.amplitude, less_peak * term.peak))
                columns.append(term.indices(inputs))
                weights.append(factor * term.weights(inputs))
                # The loops that are tuned by hand take their scales from the rows.
                scales = np.array(term.scales if pair < 0 and term.scales else np.ones(term.width(inputs)))
                gains.append(scales if pair == ABSOLUTE else np.sqrt(scales))
        by_column = np.column_stack([np.concatenate(weights), np.concatenate(gains)])
        self.form: Form = np.array(whole, np.int64), np.array(numbers), np.concatenate(columns), by_column


layout_of = lru_cache(maxsize=64)(Layout)


@helper
def lay_sources(form: Form, sources: Floats, weights: Floats) -> tuple[Floats, Floats, Ints]:
    """The sources in the tile's columns; their own parts of each term's sum, and then their weights; and for each
    term, the line of its run that stands for each source."""
    whole, numbers, inputs, by_column = form
    laid, lines = np.empty((len(sources), len(inputs)), sources.dtype), np.empty((len(whole), len(sources)), np.int64)
    own_parts = np.empty((len(whole) + 1, len(sources)), sources.dtype)
    for j in range(len(weights)):
        own_parts[len(whole), j] = weights[j]
    for term in range(len(whole)):
        pair, begin, stop, line = whole[term, PAIR], np.uint64(whole[term, FIRST]), np.uint64(whole[term, STOP]), 0
        for j in range(len(sources)):
            fresh = j % RUN == 0 or not whole[term, ON_LABELS]
            for k in range(begin, begin if fresh else stop):
                fresh |= sources[j, inputs[k]] != sources[j - 1, inputs[k]]
            lines[term, j] = line = line + fresh if j % RUN else 0
            row, part = np.uint64(j - j % RUN + line), 0.0
            for k in range(begin, stop):
                laid[row, k] = sources[j, np.uint64(inputs[k])] * by_column[k, GAIN]
                part += laid[row, k] * (laid[row, k] if pair == SQUARED else 1)
            own_parts[term, row] = part * (
                numbers[term, RATE] if pair == SQUARED else -0.5 if pair == ABSOLUTE else 0.0
            )
    return laid, own_parts, lines


@lean
def fill_tile(form: Form, targets: Floats, among: Ints, first: int, tile: Floats, near: Ints) -> None:
    """Lay targets side by side, over a line for each term to start sums from. Flag the terms near the origin."""
    whole, numbers, inputs, by_column = form
    lanes, last = width(tile), (len(among) or len(targets)) - 1
    for lane in range(lanes):
        row = np.uint64(among[min(first + lane, last)] if len(among) else min(first + lane, last))
        for k in range(len(inputs)):
            tile[k, lane] = targets[row, np.uint64(inputs[k])]
    for term in range(len(whole)):
        pair, begin, stop, rate = whole[term, PAIR], whole[term, FIRST], whole[term, STOP], numbers[term, RATE]
        start, plain, sizes = (len(inputs) + term) * lanes, zeros(tile), zeros(tile)
        for k in range(begin, stop):
            z = load(tile, k * lanes) * by_column[k, GAIN]
            store(tile, k * lanes, z)
            plain, sizes = plain + z, sizes + (z * z if pair == SQUARED else abs(z))
        store(tile, start, sizes * rate)
        close = pair == ABSOLUTE or (pair == SQUARED and stop - begin > 2)
        for lane in range(lanes):
            close &= abs(tile[len(inputs) + term, lane]) < NEAR_ORIGIN * (4 if pair == ABSOLUTE else 1)
        near[term] = close or pair == DOT
        if pair != SQUARED:
            store(tile, start, plain * -0.5 if pair == ABSOLUTE else zeros(tile))
        for k in range(begin, stop if near[term] and pair != ABSOLUTE else begin):
            store(tile, k * lanes, load(tile, k * lanes) * (-2 * rate if close else rate))


@inlined
def _tuned_sums(
    form: Form, term: int, sources: Floats, own: Floats, first: int, count: int, tile: Floats, near: int, out: Floats
) -> None:
    """Two sources at once keep the pipeline full."""
    whole, lanes, rate = form[0], width(tile), form[1][term, RATE]
    begin, stop, absolute = whole[term, FIRST], whole[term, STOP], whole[term, PAIR] == ABSOLUTE
    for j in range(0, count, 2):
        one, other = np.uint64(first + j), np.uint64(first + min(j + 1, count - 1))
        if near:
            start = load(tile, (sources.shape[1] + term) * lanes)
            a, b = start + own[one], start + own[other]
            if absolute:
                for k in range(begin, stop):
                    z = load(tile, k * lanes)
                    a, b = a + larger(z, sources[one, np.uint64(k)]), b + larger(z, sources[other, np.uint64(k)])
                a, b = a * (2 * rate), b * (2 * rate)
            else:
                for k in range(begin, stop):
                    z = load(tile, k * lanes)
                    a = multiply_add(z, sources[one, np.uint64(k)], a)
                    b = multiply_add(z, sources[other, np.uint64(k)], b)
        else:
            a = b = zeros(tile)
            for k in range(begin, stop):
                z = load(tile, k * lanes)
                u, v = z - sources[one, np.uint64(k)], z - sources[other, np.uint64(k)]
                if absolute:
                    a, b = a + abs(u), b + abs(v)
                else:
                    a, b = multiply_add(u, u, a), multiply_add(v, v, b)
            a, b = a * rate, b * rate
        store(out, j * lanes, a)
        store(out, (j + 1) * lanes, b)


@lean
def tile_values(
    form: Form,
    sources: Floats,
    own_parts: Floats,
    lines: Ints,
    first: int,
    count: int,
    tile: Floats,
    near: Ints,
    blocks: Floats,
) -> None:
    """Fill the first of three blocks, one line for each source."""
    whole, numbers, _, by_column = form
    lanes, columns = width(tile), sources.shape[1]
    alone = len(whole) == 1 and numbers[0, AMPLITUDE] == 1
    values, product = blocks[0 if alone else RUN :], blocks[2 * RUN :]
    opening, adding, peak = True, False, 1.0
    for term in range(len(whole)):
        distinct = lines[term, first + count - 1] + 1
        size = distinct * lanes
        if whole[term, PAIR] < 0:
            _tuned_sums(form, term, sources, own_parts[term], first, distinct, tile, near[term], values)
        else:
            for t in range(0, size, lanes):
                store(values, t, zeros(tile))
            for k in range(whole[term, FIRST], whole[term, STOP]):
                given = (values, by_column[k, WEIGHT], (sources, first * columns + k, columns), load(tile, k * lanes))
                _add_pairs(whole[term, PAIR], numbers[term], size, values, given)
        _profile(whole[term, PROFILE], numbers[term], size, values, (values,))
        if alone:
            return
        # Both the product so far and this factor are held less their peaks, which are 0 unless that was asked for.
        amplitude, own_peak, ends = numbers[term, AMPLITUDE], numbers[term, PEAK], whole[term, ENDS_PRODUCT] != 0
        out = blocks if ends else product
        for j in range(count):
            value = load(values, lines[term, np.uint64(first + j)] * lanes)
            if not opening:
                value = multiply_add(value + own_peak, load(product, j * lanes), value * peak)
            store(
                out, j * lanes, multiply_add(value, amplitude, load(out, j * lanes) if ends and adding else zeros(tile))
            )
        peak = 1.0 if ends else peak * amplitude * own_peak
        opening, adding = ends, adding or ends
