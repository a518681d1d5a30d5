"""Heteroscedastic noise: how the size of residuals changes with the inputs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.solvers.expansion import Expansion

CENTRES, MOST_LEVELS = 20, 60
FEWEST_ROWS = 30
# Kernel widths, as multiples of the inputs' own spread.
WIDTHS = (2.0, 0.6)
PENALTY = 0.5
# |Gaussian noise| has this variance relative to its squared mean.
GAUSSIAN_DISPERSION = np.pi / 2 - 1


@dataclass(frozen=True, eq=False)
class LogSize:
    """`log_ratio` averages zero over the rows. `held_out` is its value at each row had that row been left out.

    `gain` is the log-likelihood, on left-out rows, that it wins over a constant size.
    """

    log_ratio: Expansion
    held_out: Floats
    gain: float


@dataclass(frozen=True, eq=False)
class Basis:
    kernel: Kernel
    centres: Floats


def smooth_bases(rows: Floats, columns: tuple[int, ...]) -> list[Basis]:
    """For smooth functions of these columns."""
    variance = float(rows[:, columns].var(axis=0).sum())
    if len(rows) < FEWEST_ROWS or variance == 0:
        return []
    centres = rows[far_apart(rows[:, columns], min(CENTRES, len(rows) // 5))[0]]
    own = () if len(columns) == rows.shape[1] else columns
    return [Basis(RBF(0.5 / (variance * width**2), columns=own), centres) for width in WIDTHS]


def level_bases(rows: Floats, columns: Iterable[int]) -> Iterator[Basis]:
    """For a size at each level, of each of these columns of codes."""
    for column in columns:
        _, firsts = np.unique(rows[:, column], return_index=True)
        if 1 < len(firsts) <= MOST_LEVELS:
            yield Basis(Category(columns=(column,)), rows[firsts])


def fit_log_size(scaled: Floats, residuals: Floats, least_gain: float, labels: Sequence[int] = ()) -> LogSize | None:
    """`labels` are the columns that hold codes."""
    numbers = tuple(column for column in range(scaled.shape[1]) if column not in labels)
    return best_log_size([*smooth_bases(scaled, numbers), *level_bases(scaled, labels)], scaled, residuals, least_gain)


def best_log_size(bases: list[Basis], rows: Floats, residuals: Floats, least_gain: float) -> LogSize | None:
    """The best model of log E|residual| on one of the bases, or None if it gains too little over a constant."""
    sizes = np.abs(residuals)
    if len(sizes) < FEWEST_ROWS or not bases or np.median(sizes) == 0:
        return None
    # Lone wild rows must not pass for a noisy region, nor a few exact ones for a silent region.
    sizes = np.clip(sizes, 0.02 * np.median(sizes), 2 * np.quantile(sizes, 0.95))
    sizes /= sizes.mean()
    best = max((_fit(basis.kernel, basis.centres, rows, sizes) for basis in bases), key=lambda size: size.gain)
    return best if best.gain > least_gain else None


def far_apart(scaled: Floats, count: int) -> tuple[list[int], Ints]:
    """At most `count` distinct rows that cover the inputs, each the farthest from those before it.

    Also gives, for every row, the place in that list of the one nearest to it.
    """
    centred = scaled - scaled.mean(axis=0)
    norms = np.einsum("ij,ij->i", centred, centred)
    chosen, distances, nearest = [int(norms.argmin())], np.full(len(scaled), np.inf), np.zeros(len(scaled), np.int64)
    while True:
        to_last = norms + norms[chosen[-1]] - 2 * (centred @ centred[chosen[-1]])
        nearest[to_last < distances] = len(chosen) - 1
        np.minimum(distances, to_last, out=distances)
        if len(chosen) == count or distances.max() <= 1e-13 * norms.max():
            return chosen, nearest
        chosen.append(int(distances.argmax()))


def _fit(kernel: Kernel, centres: Floats, scaled: Floats, sizes: Floats) -> LogSize:
    """A penalised gamma regression with a log link, by Fisher scoring."""
    values, vectors = np.linalg.eigh(kernel.matrix(centres, centres))
    whitening = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
    basis = kernel.matrix(scaled, centres) @ whitening
    means = basis.mean(axis=0)
    basis -= means
    inverse = np.linalg.inv(basis.T @ basis + PENALTY * np.eye(len(means)))
    coefficients = inverse @ (np.log(sizes) @ basis)
    for _ in range(5):
        relative = sizes * np.exp(-basis @ coefficients)
        coefficients += inverse @ ((relative / relative.mean() - 1) @ basis - PENALTY * coefficients)

    fitted = basis @ coefficients
    relative = sizes * np.exp(-fitted)
    relative /= relative.mean()
    leverage = np.einsum("ij,ij->i", basis @ inverse, basis)
    held_out = fitted - leverage / (1 - leverage) * (relative - 1)
    dispersion = max(float(relative.var()), GAUSSIAN_DISPERSION)
    gain = -len(sizes) * (np.log(np.mean(sizes * np.exp(-held_out))) + held_out.mean()) / dispersion
    return LogSize(Expansion(kernel, centres, whitening @ coefficients, float(-means @ coefficients)), held_out, gain)
