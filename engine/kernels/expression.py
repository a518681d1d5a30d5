"""Formulas as small trees. NumPy, the compiled loops and each export walk the same tree, with their own operations."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Expression:
    """A "number" or a "symbol" holds its value or name in `leaf`. Any other operation has `operands`."""

    operation: str
    operands: tuple[Expression, ...] = ()
    leaf: float | str = 0.0

    def __add__(self, other: Operand) -> Expression:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Expression:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Expression:
        return apply("subtract", self, other)

    def __rsub__(self, other: float) -> Expression:
        return apply("subtract", other, self)

    def __mul__(self, other: Operand) -> Expression:
        return apply("multiply", self, other)

    def __rmul__(self, other: float) -> Expression:
        return apply("multiply", other, self)

    def __truediv__(self, other: Operand) -> Expression:
        return apply("divide", self, other)

    def __rtruediv__(self, other: float) -> Expression:
        return apply("divide", other, self)

    def __neg__(self) -> Expression:
        return apply("multiply", -1.0, self)

    def __pow__(self, whole: Operand) -> Expression:
        """The exponent is a whole number from 0, and 0⁰ is 1."""
        return apply("power", self, whole)

    def __abs__(self) -> Expression:
        return apply("abs", self)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation, self.operands, self.leaf))

    @property
    def symbols(self) -> frozenset[str]:
        if self.operation == "symbol":
            return frozenset({str(self.leaf)})
        return frozenset().union(*(operand.symbols for operand in self.operands))

    def uses(self, operation: str) -> bool:
        return self.operation == operation or any(operand.uses(operation) for operand in self.operands)

    def given(self, values: Mapping[str, Operand]) -> Expression:
        """With these symbols replaced, and whatever has become constant worked out."""
        if self.operation == "symbol":
            return expression(values.get(str(self.leaf), self))
        return apply(self.operation, *(operand.given(values) for operand in self.operands)) if self.operands else self


Operand = Expression | float


def expression(value: Operand) -> Expression:
    return value if isinstance(value, Expression) else Expression("number", leaf=float(value))


def symbol(name: str) -> Expression:
    return Expression("symbol", leaf=name)


ZERO, ONE = expression(0), expression(1)
# One input's value in each of two rows; the weighted sum of a formula of those two over the inputs; a counter from 0.
X, Z, S, INDEX = map(symbol, ("x", "z", "s", "index"))

_ON_NUMBERS: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "abs": abs,
    "square": lambda a: a * a,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "expm1": math.expm1,
    "log1p": math.log1p,
    "sinpi": lambda a: math.sin(math.pi * a),
    "minimum": min,
    "maximum": max,
    "greater": operator.gt,
}


def apply(operation: str, *values: Operand) -> Expression:
    operands = tuple(map(expression, values))
    if operation in _ON_NUMBERS and all(operand.operation == "number" for operand in operands):
        return expression(_ON_NUMBERS[operation](*(operand.leaf for operand in operands)))
    first, last = operands[0], operands[-1]
    if (operation == "multiply" and ZERO in operands) or (operation in ("divide", "inner") and first == ZERO):
        return ZERO
    if (operation, last) in (("add", ZERO), ("subtract", ZERO), ("multiply", ONE), ("divide", ONE), ("power", ONE)):
        return first
    if (operation, first) in (("add", ZERO), ("multiply", ONE)):
        return last
    return ONE if (operation, last) == ("power", ZERO) else Expression(operation, operands)


def _function(name: str) -> Callable[..., Expression]:
    return lambda *values: apply(name, *values)


# sinpi(t) is sin πt, and greater(a, b) is 1 or 0.
square, sqrt, exp, expm1, log1p, sinpi = map(_function, ("square", "sqrt", "exp", "expm1", "log1p", "sinpi"))
minimum, maximum, greater = map(_function, ("minimum", "maximum", "greater"))


def inner(count: Operand, basis: Expression) -> Expression:
    """Σ basis(X) basis(Z) over `count` values of INDEX, for a basis that is written in X."""
    return apply("inner", count, basis, basis.given({"x": Z}))


def walk(formula: Expression, operations: Mapping[str, Callable[..., Any]], symbols: Mapping[str, T]) -> T:
    """The formula in other terms: arrays, machine code or text. A repeated part is worked out once.

    "inner" is handed its count, and two functions from the symbols that it chooses to each of its factors.
    """
    return _visit(formula, operations, symbols, {})


# Not a closure, since one that calls itself would keep every array alive until the garbage collector came.
def _visit(
    node: Expression,
    operations: Mapping[str, Callable[..., Any]],
    symbols: Mapping[str, Any],
    known: dict[Expression, Any],
) -> Any:
    if node.operation == "symbol":
        return symbols[str(node.leaf)]
    if node not in known:
        parts = (_visit(operand, operations, symbols, known) for operand in node.operands)
        if node.operation == "inner":
            factors = (partial(walk, factor, operations) for factor in node.operands[1:])
            known[node] = operations["inner"](next(parts), *factors, symbols)
        else:
            known[node] = operations[node.operation](*(parts if node.operands else [node.leaf]))
    return known[node]
