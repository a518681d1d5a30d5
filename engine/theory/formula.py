"""Formulas that the user types, evaluated by simpleeval on arrays.

Only arithmetic, comparisons and the listed functions are allowed. Every value is a float and the text is short,
so a formula can neither run code nor take long.
"""

import ast
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import simpleeval

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal

MAX_LENGTH = 300
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


def _unary(function: Callable[[Floats], Any]) -> Callable[[Floats], Floats]:
    # A second argument would be taken by numpy as the array to write into.
    return lambda value: function(value)


def _binary(function: Callable[[Floats, Floats], Any]) -> Callable[[Floats, Floats], Floats]:
    return lambda left, right: np.asarray(function(left, right), float)


_SAME_AS_NUMPY = ("abs", "sqrt", "exp", "log", "log10", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "sign")
FUNCTIONS: dict[str, Callable[..., Floats]] = {
    **{name: _unary(getattr(np, name)) for name in (*_SAME_AS_NUMPY, "floor", "sinc")},
    "ln": _unary(np.log),
    "min": _binary(np.minimum),
    "max": _binary(np.maximum),
}
OPERATORS: dict[type, Callable[..., Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: _binary(np.less),
    ast.LtE: _binary(np.less_equal),
    ast.Gt: _binary(np.greater),
    ast.GtE: _binary(np.greater_equal),
}
_SYNTAX = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, ast.Constant, *OPERATORS)


class Formula:
    """A checked formula. `variables` are the names in it that need a value."""

    def __init__(self, text: str) -> None:
        self._text = text.strip().replace("^", "**").replace("−", "-")
        self._tree = self._parse()
        nodes = list(ast.walk(self._tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            _check(node, node in called)
        self.variables = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
        self.variables -= CONSTANTS.keys()

    def __call__(self, **values: Floats) -> Floats:
        """One value for each element of the arrays; NaN or infinite where the formula is undefined."""
        self._check_names(values)
        evaluator = simpleeval.SimpleEval(OPERATORS, FUNCTIONS, CONSTANTS | values)
        try:
            with np.errstate(all="ignore"):
                result = evaluator.eval(self._text, previously_parsed=self._tree.body)
        except TypeError:
            raise Refusal("In a formula, min and max take two arguments, and the other functions one.") from None
        except RecursionError:
            raise Refusal("The formula is nested too deeply.") from None
        return np.broadcast_to(result, np.shape(next(iter(values.values())))).astype(float)

    def _parse(self) -> ast.Expression:
        if not self._text:
            raise Refusal("The formula is empty; type one in x, such as exp(-x^2).")
        if len(self._text) > MAX_LENGTH:
            raise Refusal(f"A formula can have at most {MAX_LENGTH} characters.")
        try:
            return ast.parse(self._text, mode="eval")
        except (SyntaxError, ValueError, MemoryError):
            raise Refusal("The formula can't be read; check its brackets, and write products with *.") from None

    def _check_names(self, values: Mapping[str, Floats]) -> None:
        if unknown := sorted(self.variables - values.keys()):
            raise Refusal(f"The formula uses “{unknown[0]}”, but only x, pi and e have values.")


def _check(node: ast.AST, is_called: bool) -> None:
    if not isinstance(node, _SYNTAX) or (isinstance(node, ast.Constant) and type(node.value) not in (int, float)):
        raise Refusal("A formula can hold only numbers, x, functions, comparisons and + - * / % ^.")
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        raise Refusal("Write a range in a formula as a product, such as (x > -1) * (x < 1).")
    if is_called and not (isinstance(node, ast.Name) and node.id in FUNCTIONS):
        raise Refusal(f"“{ast.unparse(node)}” is not a function; a formula can use {', '.join(sorted(FUNCTIONS))}.")
    if isinstance(node, ast.Constant):
        # Whole numbers would make 9^9^9 an exact, and endless, calculation.
        node.value = float(str(node.value))
