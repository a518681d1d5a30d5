"""Kernels as values, which add and multiply.

Every kernel is a sum of products of terms, and a term is

    amplitude · profile(S),   S = γ Σ scaleⱼ · pair(xⱼ, zⱼ)   over its own inputs j.

A kind of term states `pair` and `profile` once. The compiled loops, the likelihood's gradient and the exports are made
from those two formulas.
"""

from __future__ import annotations

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from typing import ClassVar, Self

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.calculus import change_from_zero
from svr_lab.engine.kernels.expression import Expression, S, X, Z, square
from svr_lab.engine.kernels.on_arrays import value_of

# The pairs for which the solvers have loops tuned by hand.
SQUARED_DISTANCE, ABSOLUTE_DISTANCE, DOT_PRODUCT = square(X - Z), abs(X - Z), X * Z

Products = tuple[tuple["Term", ...], ...]
FeatureMap = Callable[[Floats], Floats]


class Kernel(ABC):
    """The solvers ask a kernel what it can do, through the properties here, and never what it is called."""

    name: ClassVar[str]
    label: ClassVar[str]
    # The fields that a user can set, by the names that `Settings` has for them.
    settings: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def products(self) -> Products:
        """The kernel as it is written: a sum of these products."""

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for product in self.products for term in product)

    @cached_property
    def expanded(self) -> Products:
        """The same, with every term in the factors that its formula is written for."""
        return tuple(tuple(factor for term in product for factor in term.factors) for product in self.products)

    @property
    def setting_values(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.settings}

    def __add__(self, other: Kernel) -> Kernel:
        return combined(self.products + other.products)

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return combined(tuple(left + right for left in self.products for right in other.products))
        return combined(
            tuple((replace(first, amplitude=first.amplitude * other), *rest) for first, *rest in self.products)
        )

    def __rmul__(self, amplitude: float) -> Kernel:
        return self * amplitude

    def spanning(self, x: Floats) -> Kernel:
        """This kernel, with whatever depends on the range of its inputs taken from these rows."""
        return combined(tuple(tuple(term.fitted_to(x) for term in product) for product in self.products))

    def in_single_precision(self, x: Floats) -> tuple[Kernel, Floats] | None:
        """An equal kernel, and its rows, if it can be worked out well enough so."""
        kernel = self.confined(x.shape[1])
        for place, term in enumerate(kernel.terms):
            if not all(factor.rough for factor in term.factors):
                if (found := term.embedded(x)) is None:
                    return None
                kernel, x = kernel.with_term(place, found[0]), np.hstack([x, found[1]])
        return kernel, x.astype(np.float32)

    def with_term(self, place: int, term: Term) -> Kernel:
        """With this in place of one of its `terms`."""
        terms = iter((*self.terms[:place], term, *self.terms[place + 1 :]))
        return combined(tuple(tuple(next(terms) for _ in product) for product in self.products))

    def confined(self, inputs: int) -> Kernel:
        """The same kernel, whatever columns are added to rows of so many inputs."""
        return self.moved_to(np.arange(inputs))

    def moved_to(self, columns: Ints) -> Kernel:
        """The same kernel, for rows that hold its inputs in these columns."""

        def moved(term: Term) -> Term:
            return replace(term, columns=tuple(columns[term.indices(len(columns))].tolist()))

        return combined(tuple(tuple(map(moved, product)) for product in self.products))

    def matrix(self, a: Floats, b: Floats) -> Floats:
        """k(aᵢ, bⱼ) for every pair of rows."""
        return self._values(a[:, None], b[None], (len(a), len(b)))

    def diagonal(self, x: Floats) -> Floats:
        """k(xᵢ, xᵢ) for every row."""
        pieces = np.array_split(x, len(x) // 16_384 + 1)
        return np.concatenate([self._values(piece, piece, (len(piece),)) for piece in pieces])

    def _values(self, a: Floats, b: Floats, shape: tuple[int, ...]) -> Floats:
        products = (reduce(operator.mul, (term.values(a, b) for term in product)) for product in self.expanded)
        values = reduce(operator.add, products)
        return values if np.shape(values) == shape else np.full(shape, values)

    @cached_property
    def is_stationary(self) -> bool:
        """Whether it depends only on the differences between rows."""
        return all(term.stationary for term in self.terms)

    @property
    def constant_part(self) -> float:
        """What is taken off when each term gives its `profile_less_peak`."""
        return sum(math.prod(term.amplitude * term.peak for term in product) for product in self.expanded)

    @cached_property
    def has_basis(self) -> bool:
        """Whether it sums over basis functions, which a matrix product does faster than a loop over pairs of rows."""
        return any(factor.pair.uses("inner") for product in self.expanded for factor in product)

    @property
    def is_dot_product(self) -> bool:
        """Whether it is just x·z, so that the rows are their own features."""
        return False

    def dimension(self, inputs: int) -> float:
        """How many features it stands for, on rows of so many inputs. Most kernels have infinitely many."""
        return sum(math.prod(term.own_dimension(term.width(inputs)) for term in product) for product in self.products)

    def may_have_low_rank(self, inputs: int, most: int) -> bool:
        """Whether its matrix is worth trying to factor exactly, with a rank of at most `most`."""
        return all(term.own_low_rank(term.width(inputs), most) for term in self.terms)


@dataclass(frozen=True)
class Term(Kernel):
    """It acts on the `columns` of a row, or on all of them, and `scales` has a weight for each, or none."""

    pair: ClassVar[Expression]
    profile: ClassVar[Expression] = S
    stationary: ClassVar[bool] = False
    # Whether single precision is enough for a rough solution.
    rough: ClassVar[bool] = True
    # Whether it may have `feature_maps`.
    separates: ClassVar[bool] = False
    # The fields beside γ that the likelihood tunes, with the spread of the prior on each one's logarithm.
    tunable: ClassVar[dict[str, float]] = {}

    columns: tuple[int, ...] = field(default=(), kw_only=True)
    scales: tuple[float, ...] = field(default=(), kw_only=True)
    amplitude: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        sizes = (self.amplitude, self.rate, *self.scales)
        if not all(0 <= size < math.inf for size in sizes) or min(self.columns, default=0) < 0:
            raise ValueError(f"the {self.label} kernel's γ, amplitude and scales must be finite and at least 0")

    @classmethod
    def parts(cls) -> tuple[type[Term], ...]:
        """The kinds that its `factors` can be of."""
        return (cls,)

    @classmethod
    def parameters(cls) -> tuple[str, ...]:
        """The fields that its formulas name."""
        return _parameters(cls)

    @classmethod
    @cache
    def profile_less_peak(cls) -> Expression:
        """profile(S) − `peak`. Where a wide kernel is nearly constant, sums of this cancel far less."""
        return change_from_zero(cls.profile, "s") if cls.stationary else cls.profile

    @property
    def peak(self) -> float:
        return float(value_of(self.profile, s=0.0, **self.numbers)) if self.stationary else 0.0

    @property
    def products(self) -> Products:
        return ((self,),)

    @property
    def factors(self) -> tuple[Term, ...]:
        return (self,)

    @property
    def numbers(self) -> dict[str, float]:
        return {name: float(getattr(self, name)) for name in self.parameters()}

    @property
    def rate(self) -> float:
        """γ, or 1 for a kind that has none."""
        return getattr(self, "gamma", 1.0)

    @property
    def recurrence(self) -> tuple[float, tuple[float, ...]] | None:
        """If on one input it is a polynomial in r times exp(−r): r for each unit of distance, and the coefficients."""
        return None

    @property
    def window(self) -> tuple[float, tuple[float, ...]] | None:
        """If each input adds a quartic in r up to r = 1, and 0 beyond: the distance at r = 1, and the coefficients."""
        return None

    def feature_maps(self, seen: Floats, most: int) -> list[FeatureMap] | None:
        """On one input, at most so many f with k(x, z) = Σ f(x) f(z) to rounding, for every x among those `seen`."""
        return None

    def embedded(self, x: Floats) -> tuple[Term, Floats] | None:
        """If it isn't `rough`: an equal term that is, and the columns that this needs added to the rows."""
        return None

    def width(self, inputs: int) -> int:
        return len(self.columns) or inputs

    def indices(self, inputs: int) -> Ints:
        return np.array(self.columns) if self.columns else np.arange(inputs)

    def weights(self, inputs: int) -> Floats:
        """γ times the scale, for each of its inputs."""
        return self.rate * (np.array(self.scales) if self.scales else np.ones(self.width(inputs)))

    def suits(self, inputs: int) -> bool:
        """Whether it is complete, for rows of so many inputs."""
        return max(self.columns, default=0) < inputs and len(self.scales) in (0, self.width(inputs))

    def fitted_to(self, x: Floats) -> Self:
        return self

    def own_dimension(self, inputs: int) -> float:
        return math.inf

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return self.own_dimension(inputs) < most

    def values(self, a: Floats, b: Floats) -> Floats:
        """Between rows that lie along the last axis."""
        (pair, profile), columns, weights = self._formulas, self.indices(a.shape[-1]), self.weights(a.shape[-1])
        if self.pair == DOT_PRODUCT and a.ndim == 3:
            left, right = (rows[:, columns] if self.columns else rows for rows in (a[:, 0], b[0]))
            return value_of(profile, s=left @ (right * weights).T)
        pairs = (value_of(pair, x=a[..., column], z=b[..., column]) for column in columns)
        weighted = (each if weight == 1 else weight * each for weight, each in zip(weights, pairs, strict=True))
        return value_of(profile, s=reduce(operator.add, weighted))

    @cached_property
    def _formulas(self) -> tuple[Expression, Expression]:
        """With its own numbers put in, which spares most of the work on whole arrays."""
        return self.pair.given(self.numbers), self.amplitude * self.profile.given(self.numbers)


@dataclass(frozen=True)
class Combination(Kernel):
    """A sum of products of terms, as `+` and `*` make it."""

    summands: tuple[tuple[Term, ...], ...]

    def __post_init__(self) -> None:
        if not self.summands or not all(self.summands):
            raise ValueError("a sum of kernels needs at least one term in each product")

    @property
    def products(self) -> Products:
        return self.summands

    @property
    def name(self) -> str:  # type: ignore[override]
        return " + ".join(" * ".join(term.name for term in product) for product in self.summands)

    @property
    def label(self) -> str:  # type: ignore[override]
        return " + ".join(" × ".join(term.label for term in product) for product in self.summands)


@cache
def _parameters(kind: type[Term]) -> tuple[str, ...]:
    return tuple(sorted((kind.pair.symbols | kind.profile.symbols) - {"x", "z", "s", "index"}))


def combined(products: Products) -> Kernel:
    return products[0][0] if len(products) == len(products[0]) == 1 else Combination(products)
