"""A formula's value on NumPy arrays: the reference against which the compiled loops and the exports are tested."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import Expression, walk

Factor = Callable[[Mapping[str, Any]], Floats]


def _inner(count: float, left: Factor, right: Factor, symbols: Mapping[str, Any]) -> Floats:
    x, z = symbols["x"], symbols["z"]
    columns = {**symbols, "x": x.reshape(-1, 1), "z": z.reshape(-1, 1), "index": np.arange(count)}
    return np.vecdot(left(columns), right(columns)) if x.ndim == 1 else left(columns) @ right(columns).T


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "power", "abs", "square")},
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log1p", "minimum", "maximum")},
    "number": float,
    "sinpi": lambda turns: np.sin(np.pi * turns),
    "greater": lambda a, b: np.greater(a, b) * 1.0,
    "inner": _inner,
}


def value_of(formula: Expression, **symbols: Any) -> Floats:
    """x and z are either a column and a row, for every pair, or two vectors, for each row with its own partner."""
    return walk(formula, OPERATIONS, symbols)
