"""A formula's value on NumPy arrays: the reference against which the compiled loops and the exports are tested."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import Expression, walk

Factor = Callable[[Mapping[str, Any]], Floats]


@dataclass(frozen=True)
class _Inner:
    """A matrix product that is put off, since the sum of two is one."""

    left: Floats
    right: Floats

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self.left @ self.right.T


def _inner(count: float, left: Factor, right: Factor, symbols: Mapping[str, Any]) -> Floats | _Inner:
    x, z = symbols["x"], symbols["z"]
    columns = {**symbols, "x": x.reshape(-1, 1), "z": z.reshape(-1, 1), "index": np.arange(count)}
    return np.vecdot(left(columns), right(columns)) if x.ndim == 1 else _Inner(left(columns), right(columns))


def _add(a: Any, b: Any) -> Any:
    if isinstance(a, _Inner) and isinstance(b, _Inner):
        return _Inner(np.hstack([a.left, b.left]), np.hstack([a.right, b.right]))
    return np.add(a, b)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("subtract", "multiply", "divide", "power", "abs", "square")},
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log1p", "minimum", "maximum")},
    "add": _add,
    "number": float,
    "sinpi": lambda turns: np.sin(np.pi * turns),
    "greater": lambda a, b: np.greater(a, b) * 1.0,
    "inner": _inner,
}


def value_of(formula: Expression, **symbols: Any) -> Floats:
    """x and z are either a column and a row, for every pair, or two vectors, for each row with its own partner."""
    return np.asarray(walk(formula, OPERATIONS, symbols))
