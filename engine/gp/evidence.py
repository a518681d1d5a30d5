"""The Gaussian-process evidence for a geometry, and the climb to its maximum.

Rows are cut into blocks of neighbours whose evidences add up, so the cost grows only in step with the rows.
The signal's variance is always at its best value. Steps are Newton's, with the average information as curvature.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.gp.geometry import RIDGE, Geometry
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.threads import WORTH_SHARING, share

# Below this the kernel matrix is too near singular for double precision.
LEAST_RIDGE = 1e-9
LONGEST_STEP = 2.0


@dataclass(frozen=True, eq=False)
class Rows:
    """What the evidence sees: a row of `columns` for each feature, the scaled target and relative noise variances."""

    columns: Floats
    y: Floats
    variances: Floats
    blocks: tuple[Ints, ...]

    def in_blocks(self, z: Floats, size: int) -> Rows:
        return replace(self, blocks=tuple(_neighbourhoods(z, np.arange(len(self.y)), -(-len(self.y) // size))))


@dataclass(frozen=True, eq=False)
class Evidence:
    """`cost` is minus the log of evidence times prior. `residuals` are leave-one-out, with these `deviations`."""

    geometry: Geometry
    rows: Rows
    cost: float
    gradient: Floats
    information: Floats
    signal_variance: float
    residuals: Floats
    deviations: Floats

    @property
    def sigma(self) -> float:
        return math.sqrt(self.signal_variance * self.geometry.ridge)

    @property
    def tuned(self) -> float:
        """The effective number of parameters that the data, rather than the prior, decided."""
        prior = np.diag(self.geometry.precision[self.geometry.free])
        return float(np.trace(np.linalg.solve(self.information + prior, self.information)))


def warm_up() -> None:
    """Load the compiled code, or compile it if this is the first run."""
    import svr_lab.engine.gp.block_evidence  # noqa: F401


def evaluate(geometry: Geometry, rows: Rows, progress: Progress) -> Evidence:
    from svr_lab.engine.gp.block_evidence import KINDS, SINGULAR, block_terms

    z, features, moves = geometry.apply(rows.columns)
    kind, ridge = KINDS[geometry.kernel], geometry.ridge * rows.variances
    alpha, precision = np.empty((2, len(rows.y)))
    waiting, terms = enumerate(rows.blocks), {}

    def work(*_: object) -> None:
        for place, block in waiting:
            determinant, alpha[block], precision[block], *rest = block_terms(
                kind, z.take(block, axis=1), rows.y[block], ridge[block], features, moves.take(block, axis=1)
            )
            terms[place] = (determinant, *rest)

    share(work, nanoseconds=(len(rows.blocks) - 1) * WORTH_SHARING, progress=progress)
    # Summed in a fixed order, so that the result doesn't depend on which thread finished first.
    in_order = (terms[place] for place in range(len(terms)))
    log_determinant, traces, fits, products = (sum(parts[1:], parts[0]) for parts in zip(*in_order, strict=True))

    freedom, free = len(rows.y) - len(rows.blocks), geometry.free
    variance = float(alpha @ rows.y) / freedom
    if not (log_determinant < SINGULAR and variance > 0 and precision.min() > 0):
        nothing = np.zeros(int(free.sum()))
        return Evidence(geometry, rows, math.inf, nothing, np.diag(nothing), 1.0, rows.y, np.ones(len(rows.y)))
    offsets = geometry.values - geometry.mean
    pull = geometry.precision * offsets
    used = np.concatenate([free[:2], np.ones(len(features), bool)])
    fits = fits[used] / variance
    return Evidence(
        geometry,
        rows,
        (log_determinant + freedom * math.log(variance) + float(pull @ offsets)) / 2,
        (traces[used] - fits) / 2 + pull[free],
        (products[used][:, used] / variance - np.outer(fits, fits) / freedom) / 2,
        variance,
        alpha / precision,
        np.sqrt(variance / precision),
    )


def climb(best: Evidence, progress: Progress, steps: int = 12, enough: float = 0.3) -> Evidence:
    """Damped Newton steps, until the next one promises less than `enough` in log evidence."""
    damping = 0.0
    for _ in range(steps):
        geometry = best.geometry
        step, promised = _step(best, damping)
        if promised < enough:
            break
        values = geometry.values.copy()
        values[geometry.free] += step
        trial = evaluate(replace(geometry, values=values), best.rows, progress)
        gained = best.cost - trial.cost
        damping = damping / 4 if gained > promised / 4 else max(4 * damping, promised / float(step @ step))
        if gained > 0:
            best = trial
    return best


def _step(at: Evidence, damping: float) -> tuple[Floats, float]:
    geometry = at.geometry
    curvature = at.information + np.diag(geometry.precision[geometry.free])
    values, vectors = np.linalg.eigh(curvature)
    along = at.gradient @ vectors
    # Each principal direction is held to the longest step by itself, so that a flat one can't stall the rest.
    step = -vectors @ np.clip(along / (np.maximum(values, 1e-6) + damping), -LONGEST_STEP, LONGEST_STEP)
    if geometry.free[RIDGE] and step[0] < (floor := math.log(LEAST_RIDGE) - geometry.values[RIDGE]):
        rest = curvature[1:, 1:] + damping * np.eye(len(step) - 1)
        step[0] = floor
        step[1:] = np.clip(-np.linalg.solve(rest, at.gradient[1:] + curvature[1:, 0] * floor), -1, 1)
    return step, float(-step @ (at.gradient + curvature @ step / 2))


def _neighbourhoods(z: Floats, members: Ints, count: int) -> list[Ints]:
    """Cut the rows across their widest feature, again and again, into `count` blocks of equal size."""
    if count <= 1:
        return [members]
    part = z[:, members]
    ordered = members[np.argsort(part[part.var(axis=1).argmax()], kind="stable")]
    first = count // 2
    cut = len(members) * first // count
    return _neighbourhoods(z, ordered[:cut], first) + _neighbourhoods(z, ordered[cut:], count - first)
