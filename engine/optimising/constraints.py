"""A condition that also says by how much a row misses it, which leads a search to a small feasible region."""

import ast
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.formula_values import COMPARISONS, Value, compared
from svr_lab.engine.data.formulas import Condition

# Two sides that differ by this share are equal but for rounding.
ROUNDING = 1e-11
UNDEFINED = 1e3


class Constraint(Condition):
    def shortfall(self, columns: Mapping[str, Floats]) -> Floats:
        """0 where the condition holds."""
        with np.errstate(all="ignore"):
            return self._shortfall(self._parsed.tree, columns)

    def imbalances(self, columns: Mapping[str, Floats]) -> list[Floats]:
        """The difference between the sides of each equation that has to hold."""
        with np.errstate(all="ignore"):
            return [
                left.cells - right.cells
                for node in _needed(self._parsed.tree)
                for sign, left, right in self._links(node, columns)
                if sign is ast.Eq and left.kind == right.kind == "number"
            ]

    def _links(self, node: ast.expr, columns: Mapping[str, Floats]) -> list[tuple[type[ast.cmpop], Value, Value]]:
        if not (isinstance(node, ast.Compare) and all(type(sign) in COMPARISONS for sign in node.ops)):
            return []
        sides = [self._value(node.left, columns)]
        for other in node.comparators:
            sides.append(self._beside(sides[-1], other, columns))
        return [(type(sign), *pair) for sign, pair in zip(node.ops, pairwise(sides), strict=True)]

    def _shortfall(self, node: ast.expr, columns: Mapping[str, Floats]) -> Floats:
        if isinstance(node, ast.BoolOp):
            parts = np.array(np.broadcast_arrays(*(self._shortfall(part, columns) for part in node.values)))
            return parts.sum(axis=0) if isinstance(node.op, ast.And) else parts.min(axis=0)
        if links := self._links(node, columns):
            return np.sum(np.broadcast_arrays(*(_gap(*link) for link in links)), axis=0)
        return np.where(self._value(node, columns).cells == 1, 0.0, 1.0)


def _needed(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from _needed(part)
    else:
        yield node


def _gap(sign: type[ast.cmpop], left: Value, right: Value) -> Floats:
    holds = compared(sign, left, right).cells == 1
    if not left.kind == right.kind == "number":
        return np.where(holds, 0.0, 1.0)
    gap = np.abs(left.cells - right.cells)
    if sign is ast.Eq:
        holds = holds | (gap <= ROUNDING * (np.abs(right.cells) + (right.cells == 0)))
    return np.where(holds, 0.0, np.nan_to_num(ROUNDING + np.log1p(gap), nan=UNDEFINED, posinf=UNDEFINED))
