"""Formulas that follow from a kernel's: its derivatives, and how far it is from its value at distance 0."""

import math

from svr_lab.engine.kernels.expression import (
    ONE,
    ZERO,
    Expression,
    apply,
    exp,
    expm1,
    greater,
    log1p,
    maximum,
    sinpi,
    sqrt,
)


def derivative(formula: Expression, name: str) -> Expression:
    """Along the symbol of this name. At a corner it is the mean of the two sides, or one of them."""
    if name not in formula.symbols or formula.operation == "greater":
        return ZERO
    if formula.operation == "symbol":
        return ONE
    if formula.operation == "inner":
        count, a, b = formula.operands
        parts = ((derivative(a, name), b), (a, derivative(b, name)))
        return sum((apply("inner", count, *part) for part in parts if ZERO not in part), ZERO)
    a, b = formula.operands[0], formula.operands[-1]
    da, db = derivative(a, name), derivative(b, name)
    match formula.operation:
        case "add" | "subtract":
            return apply(formula.operation, da, db)
        case "multiply":
            return da * b + a * db
        case "divide":
            return (da - formula * db) / b
        case "power":
            return b * a ** maximum(b - 1, 0) * da
        case "abs":
            return (greater(a, 0) - greater(0, a)) * da
        case "square":
            return 2 * a * da
        case "sqrt":
            # The floor keeps 0/0 away where two rows coincide. The slope there is multiplied by their distance.
            return da / (2 * maximum(formula, 1e-100))
        case "exp" | "expm1":
            return exp(a) * da
        case "log1p":
            return da / (1 + a)
        case "sinpi":
            return math.pi * sinpi(a + 0.5) * da
        case "minimum":
            return da + greater(a, b) * (db - da)
        case "maximum":
            return db + greater(a, b) * (da - db)
    raise NotImplementedError(formula.operation)


def change_from_zero(formula: Expression, name: str) -> Expression:
    """f(s) − f(0), arranged so that it keeps its digits where s is small."""
    if name not in formula.symbols:
        return ZERO
    if formula.operation == "symbol":
        return formula
    a, b = formula.operands[0], formula.operands[-1]
    a0, b0 = a.given({name: 0}), b.given({name: 0})
    da, db = change_from_zero(a, name), change_from_zero(b, name)
    match formula.operation:
        case "add" | "subtract":
            return apply(formula.operation, da, db)
        case "multiply":
            return da * b + a0 * db
        case "divide":
            return (da - a0 / b0 * db) / b
        case "sqrt" if a0 == ZERO:
            return sqrt(da)
        case "exp":
            return exp(a0) * expm1(da)
        case "log1p":
            return log1p(da / (1 + a0))
    return formula - formula.given({name: 0})
