"""What the likelihood says of some hyperparameters: their evidence, and the leave-one-out errors."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.gp.hyperparameters import NOISE_FLOOR, RIDGE, SPECIMEN, Hyperparameters, Key
from svr_lab.engine.gp.rows import Rows


def growth(hyperparameters: Hyperparameters, rows: Rows) -> tuple[Floats | float, Floats | float]:
    """The factor on each row's variance from the size of its signal, and its logarithm's slope along the floor's."""
    if not (floor := hyperparameters.size(NOISE_FLOOR)):
        return 1.0, 0.0
    assert rows.signal is not None
    squares = rows.signal**2 + floor**2
    slopes = 2 * floor**2 / squares
    return squares / math.exp(np.log(squares).sum() / len(squares)), slopes - slopes.sum() / len(slopes)


@dataclass(frozen=True, eq=False)
class Evidence:
    """`cost` is minus the log of the restricted likelihood times the prior, with its gradient.

    `information` is the average information, and `prior_precision` the prior's. `inverses` are the lower triangles of
    each block's P, and α = P y.
    """

    hyperparameters: Hyperparameters
    rows: Rows
    cost: float
    gradient: Floats
    information: Floats
    prior_precision: Floats
    signal_variance: float
    alpha: Floats
    inverses: tuple[Floats, ...]

    @property
    def sigma(self) -> float:
        """Of a typical reading about its specimen."""
        return math.sqrt(self.signal_variance * self.hyperparameters.size(RIDGE))

    @cached_property
    def variances(self) -> Floats:
        """Each row's noise variance, over the typical one."""
        return self.rows.variances * growth(self.hyperparameters, self.rows)[0]

    def along(self, wanted: Key) -> tuple[Floats, Floats] | None:
        """For each value of a tuned group, the slope of the cost without the prior's, and the information."""
        groups = self.hyperparameters.groups
        own = [key == wanted for key, group in groups.items() if group.free for _ in group.values]
        if not any(own):
            return None
        pull = (groups[wanted].values - groups[wanted].mean) / groups[wanted].spread ** 2
        return self.gradient[own] - pull, self.information.diagonal()[own]

    @cached_property
    def _gains(self) -> tuple[Floats, Floats]:
        """The principal directions, and along each the data's precision over the prior's."""
        spreads = self.prior_precision**-0.5
        gains, directions = np.linalg.eigh(self.information * spreads * spreads[:, None])
        return directions, np.maximum(gains, 0)

    @cached_property
    def tuned(self) -> float:
        """The effective number of the function's hyperparameters that the data, rather than the prior, decided."""
        (directions, gains), groups = self._gains, self.hyperparameters.groups
        counted = [
            key not in (SPECIMEN, NOISE_FLOOR) for key, group in groups.items() if group.free for _ in group.values
        ]
        return float(np.sum(directions[counted] ** 2 * (gains / (1 + gains))))

    @property
    def log_evidence(self) -> float:
        """With the hyperparameters integrated out by Laplace's method."""
        return -self.cost - float(np.log1p(self._gains[1]).sum()) / 2

    @property
    def residuals(self) -> Floats:
        """What the fit to all the rows leaves to the noise, its specimen's part included."""
        rows, ridge = self.rows, self.hyperparameters.size(RIDGE)
        residuals = np.where(rows.aside, self.leave_one_out[0], ridge * self.variances * self.alpha)
        if rows.specimens is not None and (ratio := self.hyperparameters.size(SPECIMEN)):
            sizes = np.sqrt(self.variances / rows.variances)
            for block in rows.blocks:
                labels = rows.specimens[block]
                shared = ridge * ratio * sizes[block] * np.bincount(labels, (sizes * self.alpha)[block])[labels]
                residuals[block] += shared * ~rows.aside[block]
        return residuals

    @cached_property
    def leave_one_out(self) -> tuple[Floats, Floats]:
        """Each row's residual when it alone is left out, and the variance that is expected of that."""
        precisions = np.empty(len(self.alpha))
        for block, inverse in zip(self.rows.blocks, self.inverses, strict=True):
            precisions[block] = inverse.diagonal()[: len(block)]
        return self.alpha / precisions, self.signal_variance / precisions

    @cached_property
    def leave_specimen_out(self) -> Floats:
        """Each row's residual when its whole specimen is left out."""
        residuals, labels = self.leave_one_out[0].copy(), self.rows.specimens
        for block, inverse in zip(self.rows.blocks, self.inverses, strict=True) if labels is not None else ():
            assert labels is not None
            order = np.argsort(labels[block], kind="stable")
            _, firsts, sizes = np.unique(labels[block][order], return_index=True, return_counts=True)
            for size in np.unique(sizes[(sizes > 1) & (sizes < len(block))]):
                members = order[firsts[sizes == size, None] + np.arange(size)]
                down, across = members[:, :, None], members[:, None, :]
                parts = inverse[np.maximum(down, across), np.minimum(down, across)]
                parts *= 1 + 1e-12 * np.eye(size)  # all the other rows may have been set aside
                residuals[block[members]] = np.linalg.solve(parts, self.alpha[block[down]])[..., 0]
        return residuals
