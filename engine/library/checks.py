"""The arguments that have one value for each row, checked once on their way in."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array, column_or_1d

from svr_lab.engine.arrays import Floats
from svr_lab.engine.wording import count


def one_for_each_row(given: Any, rows: int, name: str, numeric: bool = True) -> np.ndarray:
    """Finite numbers, or else labels of any type."""
    values = check_array(given, dtype=np.float64, ensure_2d=False, input_name=name) if numeric else np.asarray(given)
    if values.shape != (rows,):
        raise ValueError(f"{name} must have a value for each of the {rows:,} rows of X, but has shape {values.shape}.")
    return values


def checked_targets(estimator: BaseEstimator, y: ArrayLike | None, rows: int) -> Floats:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    targets = column_or_1d(y, warn=True)
    if targets.dtype.kind in "Mm":
        raise ValueError("y must be numbers, but it holds dates or durations.")
    if len(targets) != rows:
        raise ValueError(f"Found input variables with inconsistent numbers of samples: [{rows}, {len(targets)}]")
    try:
        targets = targets.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must be numbers ({error}).") from None
    assert_all_finite(targets, input_name="y")
    return targets


def checked_weights(sample_weight: ArrayLike, rows: int) -> Floats:
    """As in scikit-learn's SVR, a weight of 0 or less leaves its row out."""
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = one_for_each_row(given, rows, "sample_weight")
    if not (weights > 0).any():
        raise ValueError("Invalid input - all samples have zero or negative weights.")
    if negative := int((weights < 0).sum()):
        warnings.warn(f"{count(negative, 'row')} of negative weight left out.", stacklevel=3)
    return np.maximum(weights, 0)
