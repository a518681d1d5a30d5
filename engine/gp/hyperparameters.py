"""The numbers that the likelihood tunes: a kernel's own, the warps of its inputs, and the noise's."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel, Term, combined
from svr_lab.engine.svr.transform import Transform, logistic

# A role, and the place of its term among the kernel's expanded factors. A term's `tunable` fields are roles too.
Key = tuple[str, int]

# The variance of a reading over the signal's; that of a specimen over a reading's; the size of the signal below which
# noise that grows with it levels off.
RIDGE, SPECIMEN, NOISE_FLOOR = ("ridge", 0), ("specimen", 0), ("noise floor", 0)
# A warp is asinh, or the logistic function, of (feature − origin) / knee.
KNEES, ORIGINS = ("knees", 0), ("origins", 0)
# A term's amplitude; the inverse of its length scale; and each of its inputs' own factor on that (ARD).
AMPLITUDE, SHARPNESS, RELEVANCES = "amplitude", "sharpness", "relevances"

_OF_NO_TERM = (RIDGE, SPECIMEN, NOISE_FLOOR, KNEES, ORIGINS)
_ONLY = np.zeros(1, np.int64)


@dataclass(frozen=True, eq=False)
class Group:
    """`values` are logarithms, but for origins. `places` are their features, or their places among a term's inputs.

    They have a normal prior of this `mean` and `spread`.
    """

    values: Floats
    mean: Floats
    spread: float
    places: Ints
    free: bool = True


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """What has no group stays as it is in `kernel`. With `sigmoid`, the warps are logistic."""

    kernel: Kernel
    groups: Mapping[Key, Group] = field(default_factory=dict)
    sigmoid: bool = False

    def opened(
        self, key: Key, start: Floats | float, spread: float, mean: float | None = None, places: Ints = _ONLY
    ) -> Hyperparameters:
        """With this group tuned from `start`, where its prior is centred too by default. A spread of 0 fixes it."""
        values = np.zeros(len(places)) + start
        group = Group(values, values if mean is None else 0 * values + mean, spread or 1.0, places, spread > 0)
        return replace(self, groups={**self.groups, key: group})

    def changed(self, key: Key, **changes: Any) -> Hyperparameters:
        return replace(self, groups={**self.groups, key: replace(self.groups[key], **changes)})

    def moved(self, key: Key, value: float, free: bool = True) -> Hyperparameters:
        return self.changed(key, values=np.array([value]), free=free)

    def without(self, *keys: Key) -> Hyperparameters:
        return replace(self, groups={key: group for key, group in self.groups.items() if key not in keys})

    def __add__(self, other: Hyperparameters) -> Hyperparameters:
        return self._joined(other, self.kernel + other.kernel)

    def __mul__(self, other: Hyperparameters) -> Hyperparameters:
        """Of two single products."""
        return self._joined(other, self.kernel * other.kernel)

    def _joined(self, other: Hyperparameters, kernel: Kernel) -> Hyperparameters:
        """The noise and the warps are this one's."""
        first = len(self.kernel.terms)
        added = {(key[0], key[1] + first): group for key, group in other.groups.items() if key not in _OF_NO_TERM}
        return replace(self, kernel=kernel, groups={**self.groups, **added})

    def confined(self, inputs: int) -> Hyperparameters:
        return replace(self, kernel=self.kernel.confined(inputs))

    def keeping(self, products: list[list[int]]) -> Hyperparameters:
        """With only the terms at these places, as factors of these products."""
        terms, old = self.kernel.terms, [place for product in products for place in product]
        groups = {
            key if key in _OF_NO_TERM else (key[0], old.index(key[1])): group
            for key, group in self.groups.items()
            if key in _OF_NO_TERM or key[1] in old
        }
        kernel = combined(tuple(tuple(terms[place] for place in product) for product in products))
        return replace(self, kernel=kernel, groups=groups)

    def narrowed(self, place: int, chosen: list[int]) -> Hyperparameters:
        """With the term at this place on only these of its inputs."""
        term, group = self.kernel.terms[place], self.groups.get((RELEVANCES, place))
        kernel = self.kernel.with_term(place, replace(term, columns=tuple(term.columns[each] for each in chosen)))
        if group is None:
            return replace(self, kernel=kernel)
        stays = np.isin(group.places, chosen)
        own = {
            "values": group.values[stays],
            "mean": group.mean[stays],
            "places": np.searchsorted(chosen, group.places[stays]),
        }
        return replace(self, kernel=kernel).changed((RELEVANCES, place), **own)

    def holding(self, *roles: str) -> Hyperparameters:
        held = {key: replace(group, free=False) for key, group in self.groups.items() if key[0] in roles}
        return replace(self, groups={**self.groups, **held})

    def size(self, key: Key) -> float:
        """The value of a group of one, or 0 if there is none."""
        return math.exp(self.groups[key].values[0]) if key in self.groups else 0.0

    @property
    def vector(self) -> Floats:
        """The free values, in the order of the groups."""
        return np.concatenate([group.values for group in self.groups.values() if group.free] or [np.zeros(0)])

    def at(self, vector: Floats) -> Hyperparameters:
        groups, first = dict(self.groups), 0
        for key, group in self.groups.items():
            if group.free:
                values, first = vector[first : first + len(group.values)], first + len(group.values)
                groups[key] = Group(values, group.mean, group.spread, group.places)
        return Hyperparameters(self.kernel, groups, self.sigmoid)

    def weights(self, place: int, term: Term, inputs: int) -> Floats:
        """γ times the scale, for each input of the term at this place."""
        weights = term.weights(inputs)
        if sharpness := self.size((SHARPNESS, place)):
            weights *= gamma_at(term, sharpness) / term.rate
        if group := self.groups.get((RELEVANCES, place)):
            weights[group.places] *= np.exp(power_of(term) * group.values)
        return weights

    def tuned_kernel(self, inputs: int) -> Kernel:
        """The kernel with these values put in. Each term's γ is the mean of its weights."""
        products, place = [], 0
        for product in self.kernel.products:
            terms = []
            for term in product:
                changes: dict[str, Any] = {
                    role: size for role in (AMPLITUDE, *term.tunable) if (size := self.size((role, place)))
                }
                if (SHARPNESS, place) in self.groups or (RELEVANCES, place) in self.groups:
                    weights = self.weights(place, term, inputs)
                    if hasattr(term, "gamma"):
                        changes["gamma"] = float(weights.mean())
                        weights = weights / weights.mean() if np.ptp(weights) else weights[:0]
                    changes["scales"] = tuple(weights.tolist())
                terms.append(replace(term, **changes))
                place += len(term.factors)
            products.append(tuple(terms))
        return combined(tuple(products))

    def warped(self, columns: Floats) -> tuple[Floats, dict[Key, Floats]]:
        """The features as the kernel sees them, and the rates at which their knees and origins move the warped ones."""
        if KNEES not in self.groups:
            return columns, {}
        stretched, knees, curved = self._stretched(columns)
        slope = curved * logistic(-stretched) if self.sigmoid else 1 / np.sqrt(1 + stretched**2)
        count = columns.shape[1]
        curved -= curved.sum(axis=1, keepdims=True) / count
        spread = np.sqrt(np.vecdot(curved, curved)[:, None] / count) + 1e-300
        curved /= spread
        z = columns.copy()
        z[self.groups[KNEES].places] = curved
        moves = {KNEES: -slope * stretched / spread, ORIGINS: -slope / (knees * spread)}
        # The warped feature is standardised again, which takes back the part of a move that shifts or stretches it.
        for move in moves.values():
            move -= (move.sum(axis=1, keepdims=True) + curved * np.vecdot(curved, move)[:, None]) / count
        return z, moves

    def transforms(self, columns: Floats, standard: list[Transform]) -> list[Transform]:
        """What `warped` does, for the raw features that `standard` made into these columns."""
        made = list(standard)
        if KNEES in self.groups:
            _, knees, curves = self._stretched(columns)
            warps = zip(self.groups[KNEES].places, self.groups[ORIGINS].values, knees[:, 0], curves, strict=True)
            for feature, origin, knee, curved in warps:
                plain = standard[feature]
                place = float(plain.centre + origin / plain.gain), float(knee / plain.gain)
                fields = dict(zip(("middle", "width") if self.sigmoid else ("origin", "knee"), place, strict=True))
                made[feature] = replace(plain, centre=float(curved.mean()), gain=1 / float(curved.std()), **fields)
        return made

    def _stretched(self, columns: Floats) -> tuple[Floats, Floats, Floats]:
        knees = np.exp(self.groups[KNEES].values)[:, None]
        stretched = (columns[self.groups[KNEES].places] - self.groups[ORIGINS].values[:, None]) / knees
        return stretched, knees, logistic(stretched) if self.sigmoid else np.arcsinh(stretched)


def power_of(term: Term) -> int:
    return getattr(term, "power", 1)


def gamma_at(term: Term, sharpness: float) -> float:
    return float(sharpness ** power_of(term) / power_of(term))


def sharpness_at(term: Term, gamma: float) -> float:
    return float((gamma * power_of(term)) ** (1 / power_of(term)))
