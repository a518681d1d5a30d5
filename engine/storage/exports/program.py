"""A calculation on one row as a list of simple steps, which the Python, C and workbook exports each print.

Every value is a row of numbers, and one of width 1 stands for a row of any width. None is ever NaN or infinite.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import Expression, Operand, expression, symbol

# What an export hands to a program: the inputs once coded and filled, 1 for each that was empty, the scaled features,
# and the scaled prediction.
GIVEN = ("filled", "empty", "scaled", "middle")


@dataclass(frozen=True)
class Formula:
    """Place by place."""

    formula: Expression


@dataclass(frozen=True)
class Total:
    of: str


@dataclass(frozen=True)
class Product:
    """The row times a table."""

    of: str
    table: str


@dataclass(frozen=True)
class Pick:
    """The values at these places, and 0 for a place of −1."""

    of: str
    places: tuple[int, ...]


@dataclass(frozen=True)
class Pairs:
    """For each row z of the table, Σ weightⱼ · pair(xⱼ, zⱼ)."""

    of: str
    table: str
    weights: str
    pair: Expression


@dataclass(frozen=True)
class Solve:
    """The row times the inverse of I + tableᵀ · diag(weights) · table."""

    of: str
    table: str
    weights: str


@dataclass(frozen=True)
class Prediction:
    """The model's own function at a scaled row."""

    of: str


@dataclass(frozen=True)
class Mean:
    """Of the last of the `steps`, as `each` goes through the table's rows. It is 0 where `needed` is."""

    needed: str
    each: str
    table: str
    steps: "Steps"


Operation = Formula | Total | Product | Pick | Pairs | Solve | Prediction | Mean
Steps = tuple[tuple[str, Operation], ...]


@dataclass(frozen=True, eq=False)
class Program:
    """A table of one row may stand in a formula. The `results` have width 1."""

    steps: Steps
    tables: dict[str, Floats]
    widths: dict[str, int]
    results: tuple[str, ...]


def _needs(operation: Operation) -> Iterator[str]:
    match operation:
        case Formula(formula):
            yield from formula.symbols
        case Mean(needed, _, table, steps):
            yield from (needed, table, *(name for _, step in steps for name in _needs(step)))
        case _:
            yield from (value for value in vars(operation).values() if isinstance(value, str))


def _needed(steps: Steps, results: Iterable[str]) -> tuple[Steps, set[str]]:
    kept, names = [], set(results)
    for name, operation in reversed(steps):
        if name in names:
            kept.append((name, operation))
            names.update(_needs(operation))
    return tuple(reversed(kept)), names


class Builder:
    """Each method adds a step, and gives the symbol of its value. Names begin with the `prefix`."""

    def __init__(self, prefix: str, inputs: int, features: int) -> None:
        self._prefix, self._steps = prefix, list[tuple[str, Operation]]()
        self._tables: dict[str, Floats] = {}
        self._widths = dict(zip(GIVEN, (inputs, inputs, features, 1), strict=True))
        self.filled, self.empty, self.scaled, self.middle = map(symbol, GIVEN)

    def finish(self, **results: Operand) -> Program:
        """Without whatever the results don't need."""
        names = tuple(str(self.let(name, value).leaf) for name, value in results.items())
        steps, needed = _needed(tuple(self._steps), names)
        return Program(
            steps, {name: each for name, each in self._tables.items() if name in needed}, self._widths, names
        )

    def width(self, value: Expression) -> int:
        return max((self._widths[name] for name in value.symbols), default=1)

    def row(self, name: str, values: Floats | Sequence[float]) -> Expression:
        return symbol(self._table(name, np.array(values, float)[None]))

    def let(self, name: str, value: Operand) -> Expression:
        return self._add(name, Formula(formula := expression(value)), self.width(formula))

    def total(self, name: str, value: Expression) -> Expression:
        return self._add(name, Total(self._named(name, value)), 1)

    def product(self, name: str, value: Expression, table: Floats) -> Expression:
        return self._add(name, Product(self._named(name, value), self._table(f"{name}_table", table)), table.shape[1])

    def pick(self, name: str, value: Expression, places: Iterable[int]) -> Expression:
        if (places := tuple(map(int, places))) == tuple(range(self.width(value))):
            return value
        return self._add(name, Pick(self._named(name, value), places), len(places))

    def joined(self, name: str, *values: Expression) -> Expression:
        """Side by side."""
        width, first, whole = sum(map(self.width, values)), 0, expression(0)
        for value in values:
            places = np.arange(width) - first
            whole += self.pick(name, value, np.where((places >= 0) & (places < self.width(value)), places, -1))
            first += self.width(value)
        return self.let(name, whole)

    def pairs(self, name: str, value: Expression, centres: Floats, weights: Floats, pair: Expression) -> Expression:
        tables = self._table("centres", centres), self._table("weights", weights[None])
        return self._add(name, Pairs(self._named(name, value), *tables, pair), len(centres))

    def solve(self, name: str, value: Expression, loadings: Floats, weights: Expression) -> Expression:
        step = Solve(self._named(name, value), self._table("loadings", loadings), self._named("weights", weights))
        return self._add(name, step, loadings.shape[1])

    def prediction(self, name: str, scaled: Expression) -> Expression:
        return self._add(name, Prediction(self._named(name, scaled)), 1)

    def mean(self, name: str, needed: Expression, rows: Floats, of: Callable[[Expression], Expression]) -> Expression:
        condition, each, first = self._named(name, needed), self._name("each", rows.shape[1]), len(self._steps)
        last = str(self.let(name, of(symbol(each))).leaf)
        steps, self._steps[first:] = _needed(tuple(self._steps[first:]), [last])[0], []
        return self._add(name, Mean(condition, each, self._table("draws", rows), steps), 1)

    def _name(self, name: str, width: int) -> str:
        self._widths[name := f"{self._prefix}{name}_{len(self._widths) - len(GIVEN) + 1}"] = width
        return name

    def _table(self, name: str, table: Floats) -> str:
        self._tables[name := self._name(name, table.shape[1])] = table
        return name

    def _add(self, name: str, operation: Operation, width: int) -> Expression:
        self._steps.append((name := self._name(name, width), operation))
        return symbol(name)

    def _named(self, name: str, value: Expression) -> str:
        return str((value if value.operation == "symbol" else self.let(name, value)).leaf)
