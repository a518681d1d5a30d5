"""The array types that the engine passes around, and a few operations on them that every layer needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def root_mean_square(errors: Floats, weights: Floats | None = None) -> float:
    size = float(np.abs(errors).max()) or 1.0  # so that squares neither overflow nor vanish
    return size * float(np.sqrt(np.average((errors / size) ** 2, weights=weights)))


def thin(total: int, limit: int, seed: int = 0) -> Ints:
    """The indices, in order, of a random choice of at most `limit` rows."""
    if total <= limit:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, limit, replace=False))


def ranks(values: Floats | Ints) -> Ints:
    """Each value's place among the distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def stretches(mask: Bools) -> Ints:
    """A row for each unbroken run of true values: its start, and the position after its end."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def copy_labels(*columns: Floats | Ints) -> Ints:
    """A label for each row, counted in order of first appearance, which only its exact copies share."""
    rows = np.ascontiguousarray(np.column_stack(columns) + 0.0)  # adding zero makes −0 and 0 the same bytes
    # Sorting a hash of each row is quick, and in most tables it shows that no two rows are the same.
    halves = rows.view(np.uint32)
    multipliers = np.random.default_rng(0).integers(2**64, size=halves.shape[1], dtype=np.uint64)
    if np.diff(np.sort(np.einsum("ij,j->i", halves, multipliers))).all():
        return np.arange(len(rows))
    keys = rows if rows.shape[1] == 1 else rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1])))
    _, first, labels = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return ranks(first)[labels]


def group_means(labels: Ints, values: Floats, weights: Floats | None = None) -> Floats:
    """The mean of the values, or of the rows, that have each label."""
    if values.ndim == 2:
        return np.column_stack([group_means(labels, column, weights) for column in values.T])
    return np.bincount(labels, values if weights is None else values * weights) / np.bincount(labels, weights)
