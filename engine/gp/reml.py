"""The restricted marginal likelihood (REML) of any kernel, and its gradient.

The blocks' likelihoods add up. The signal's variance is always at its best value.
"""

import math
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.gp import block_reml
from svr_lab.engine.gp.evidence import Evidence, growth
from svr_lab.engine.gp.hyperparameters import (
    AMPLITUDE,
    KNEES,
    NOISE_FLOOR,
    ORIGINS,
    RELEVANCES,
    RIDGE,
    SHARPNESS,
    SPECIMEN,
    Hyperparameters,
    Key,
    power_of,
)
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.gp.symmetric import SINGULAR, padded_size
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.formulas import parameter_values
from svr_lab.engine.solvers.threads import WORTH_SHARING, share

# The variance of a row that is set aside, over the signal's.
SET_ASIDE = 1e14
_NO_SPECIMENS = np.empty(0, np.int64)


class Likelihood:
    """For hyperparameters that differ from the first ones only in their free values."""

    def __init__(self, start: Hyperparameters, rows: Rows) -> None:
        self._rows, inputs = rows, len(rows.columns)
        self._terms = [term for product in start.kernel.expanded for term in product]
        features = [term.indices(inputs) for term in self._terms]
        self._features, self._firsts = np.concatenate(features), np.cumsum([0, *map(len, features)])
        self._numbers = np.array([(*parameter_values(term), term.amplitude) for term in self._terms])
        lines: list[tuple[int, ...]] = []
        for product in start.kernel.expanded:
            factors = len(lines), len(lines) + len(product)
            for place, term in enumerate(product, factors[0]):
                formulas = (block_reml.NUMBERS[type(term)][name] for name in ("added", "profile", "slope"))
                lines.append((*formulas, *self._firsts[place : place + 2], *factors))
        self._lines = np.array(lines, np.int64)

        free = {key: group for key, group in start.groups.items() if group.free}
        self._noise_keys = [key for key in free if key in (RIDGE, SPECIMEN, NOISE_FLOOR)]
        self._move_keys = [key for key in free if key in (KNEES, ORIGINS)]
        # The compiled step takes the noise's directions first.
        directions, count = {}, 0
        for key in sorted(free, key=lambda key: key not in self._noise_keys):
            directions[key], count = count + np.arange(len(free[key].values)), count + len(free[key].values)
        self._order = np.concatenate([np.zeros(0, np.int64), *(directions[key] for key in free)])
        self._precision = np.repeat(
            [group.spread**-2 for group in free.values()], [len(g.values) for g in free.values()]
        )
        pieces = [piece for key in free for piece in self._pieces(key, start, directions[key].tolist())]
        table = np.array(pieces, np.int64).reshape(len(pieces), 9)
        self._table, self._weight_places, self._number_places = table[:, :6].copy(), table[:, 6], table[:, 7]
        self._powers = table[:, 8]
        self._padded = [np.resize(block, padded_size(len(block))) for block in rows.blocks]

    def _pieces(self, key: Key, start: Hyperparameters, directions: list[int]) -> list[tuple[Any, ...]]:
        """Lines of the compiled step's table. Each ends with the places of the weight and of the parameter that
        multiply it, or −1, and with a whole factor."""
        (role, place), places = key, start.groups[key].places.tolist()
        if key in self._noise_keys:
            return []
        if key in self._move_keys:
            first_move = self._move_keys.index(key) * len(places)
            owners = np.repeat(np.arange(len(self._terms)), np.diff(self._firsts))
            return [
                (direction, owners[k], self._number(owners[k], "move"), feature, first_move + move, 1, k, -1, 1)
                for move, (direction, feature) in enumerate(zip(directions, places, strict=True))
                for k in np.flatnonzero(self._features == feature)
            ]
        term, first, stop = self._terms[place], self._firsts[place], self._firsts[place + 1]
        if role == AMPLITUDE:
            return [(directions[0], place, self._number(place, "profile"), 0, 0, 0, -1, -1, 1)]
        if role == SHARPNESS:
            return [(directions[0], place, self._number(place, "sum"), 0, 0, 1, -1, -1, power_of(term))]
        if role == RELEVANCES:
            pair, power, features = self._number(place, "pair"), power_of(term), self._features[first:stop].tolist()
            return [
                (direction, place, pair, features[k], 0, 1, first + k, -1, power)
                for direction, k in zip(directions, places, strict=True)
            ]
        own = place * self._numbers.shape[1] + term.parameters().index(role)
        return [(directions[0], place, self._number(place, f"profile along {role}"), 0, 0, 0, -1, own, 1)] + [
            (directions[0], place, self._number(place, f"pair along {role}"), self._features[k], 0, 1, k, own, 1)
            for k in range(first, stop if role in term.pair.symbols else first)
        ]

    def _number(self, place: int, formula: str) -> int:
        return block_reml.NUMBERS[type(self._terms[place])][formula]

    def _kernel(self, at: Hyperparameters) -> tuple[np.ndarray, ...]:
        numbers, inputs = self._numbers.copy(), len(self._rows.columns)
        for role, place in at.groups:
            if role == AMPLITUDE:
                numbers[place, -1] = at.size((role, place))
            elif role in (term := self._terms[place]).tunable:
                numbers[place, term.parameters().index(role)] = at.size((role, place))
        weights = np.concatenate([*(at.weights(place, term, inputs) for place, term in enumerate(self._terms)), [1.0]])
        factors = weights[self._weight_places] * np.append(numbers, 1.0)[self._number_places] * self._powers
        return self._lines, numbers, self._features, weights, self._table, factors

    def _noise(self, at: Hyperparameters) -> Floats:
        """Each row's own variance and shared deviation, and their rates along each of the noise's directions."""
        rows, (factors, slopes) = self._rows, growth(at, self._rows)
        noise = np.empty((1 + len(self._noise_keys), 2, len(rows.y)))
        own = noise[0, 0] = at.size(RIDGE) * rows.variances * factors
        noise[0, 1] = np.sqrt(at.size(RIDGE) * at.size(SPECIMEN) * factors)
        for rates, key in zip(noise[1:], self._noise_keys, strict=True):
            rate = slopes if key == NOISE_FLOOR else 1.0
            rates[0], rates[1] = 0 if key == SPECIMEN else rate * own, rate / 2 * noise[0, 1]
        noise[:, 0, rows.aside] = 0
        noise[0, 0, rows.aside] = SET_ASIDE
        return noise

    def __call__(self, at: Hyperparameters, progress: Progress) -> Evidence:
        rows, kernel, noise = self._rows, self._kernel(at), self._noise(at)
        z, rates = at.warped(rows.columns)
        moves = np.concatenate([rates[key] for key in self._move_keys] or [z[:1]])
        labels = rows.specimens if SPECIMEN in at.groups else None
        alpha, waiting, found = np.empty(len(rows.y)), enumerate(zip(rows.blocks, self._padded, strict=True)), {}

        def work(*_: object) -> None:
            for place, (block, padded) in waiting:
                arrays = z.take(padded, axis=1), moves.take(padded, axis=1), noise.take(block, axis=2)
                specimens = _NO_SPECIMENS if labels is None else labels[block]
                determinant, alpha[block], inverse, *rest = block_reml.block_terms(
                    *kernel, *arrays, specimens, rows.y[block], len(self._order)
                )
                found[place] = inverse, determinant, inverse.diagonal()[: len(block)].min() <= 0, *rest

        share(work, nanoseconds=(len(rows.blocks) - 1) * WORTH_SHARING, progress=progress)
        # Summed in a fixed order, so that the result doesn't depend on which thread finished first.
        inverses, *parts = zip(*(found[place] for place in range(len(found))), strict=True)
        log_determinant, spoilt, traces, fits, products = (sum(part[1:], part[0]) for part in parts)

        aside = int(rows.aside.sum())
        freedom = max(len(rows.y) - len(rows.blocks) - aside, 1)
        variance, order = float(alpha @ rows.y) / freedom, self._order
        if spoilt or not (log_determinant < SINGULAR and variance > 0):
            nothing, plain = np.zeros(len(order)), tuple(np.eye(len(block)) for block in rows.blocks)
            return Evidence(at, rows, math.inf, nothing, np.diag(nothing), self._precision, 1.0, rows.y, plain)
        offsets = [(group.values - group.mean) / group.spread for group in at.groups.values()]
        pulls = [offset / group.spread for offset, group in zip(offsets, at.groups.values(), strict=True) if group.free]
        surprise = log_determinant - aside * math.log(SET_ASIDE) + freedom * math.log(2 * math.pi * math.e * variance)
        fits = fits[order] / variance
        return Evidence(
            at,
            rows,
            (surprise + sum(float(offset @ offset) for offset in offsets)) / 2,
            (traces[order] - fits) / 2 + np.concatenate([np.zeros(0), *pulls]),
            (products[order][:, order] / variance - fits * fits[:, None] / freedom) / 2,
            self._precision,
            variance,
            alpha,
            inverses,
        )
