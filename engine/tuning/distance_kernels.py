"""Proposals for the kernels that fall off with distance: a width, a scale and warp for each input, and a roughness."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.gp.evidence import LEAST_RIDGE, Evidence, Rows, climb, evaluate
from svr_lab.engine.gp.geometry import RIDGE, SCALES, SHARED, Geometry
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel, KernelName
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.proposal import Proposal
from svr_lab.engine.tuning.screening import telling_features
from svr_lab.engine.tuning.study import MOST_ROWS_AT_FULL_RANK, Study, has_low_rank
from svr_lab.engine.tuning.warps import target_warp, with_input_warps

BLOCK_ROWS = 200
LARGE_BLOCK_ROWS = 500
MOST_SCALED_INPUTS = 150
MOST_WARPED_INPUTS = 40
SCALE_SPREAD = 1.0
FIRST_RIDGE = 0.03
# The scale at which the fit can bend along a standardised input, and that which all the others then share.
BENDING_SCALE, FAINT_START = 0.7, 0.3
# On a tall table with few inputs only the RBF kernel is quick to solve: it is favoured, and at last the only choice.
LOW_RANK_BONUS = 5.0
# A rougher kernel has a rippled slope, so it must win by more than chance.
ROUGHNESS_MARGIN = 1.0
ROWS_FOR_STEPS = 25
# The log-likelihood that a warp must win to be worth the less plain model.
WARP_MARGIN = 2.0
# However strong the evidence, it can't outvote more left-out error than this.
LOUDEST_EVIDENCE = 10.0
# About the log scale at which each kernel fits the same function as Matérn 5/2 does at 0.
EQUIVALENT_SCALES = {"rbf": 0.3, "matern52": 0.0, "matern32": -0.5, "laplacian": -2.0}


@dataclass(frozen=True, eq=False)
class DistanceKernel(Proposal):
    evidence: Evidence

    @staticmethod
    def of(study: Study, target: Transform, found: Evidence) -> DistanceKernel:
        ridge, variances = found.geometry.ridge, found.rows.variances
        return DistanceKernel(
            study,
            target,
            variances,
            ridge,
            found.sigma,
            found.residuals,
            found.deviations,
            found.tuned,
            ridge < 3 * LEAST_RIDGE,
            found.cost,
            found,
        )

    @property
    def geometry(self) -> Geometry:
        return self.evidence.geometry

    def kernel_and_inputs(self) -> tuple[Kernel, tuple[Transform, ...]]:
        """The inputs keep their relative scales, with a mean square of 1, and γ takes the shared one."""
        study, geometry = self.study, self.geometry
        shared, inputs = geometry.typical_scale, list(study.inputs)
        if given.may_shape_inputs(study.settings):
            shaped = geometry.transforms(self.evidence.rows.columns, [inputs[i] for i in study.varying])
            for feature, transform in zip(study.varying, shaped, strict=True):
                inputs[feature] = transform
        gamma = study.settings.gamma or (shared if geometry.kernel == "laplacian" else shared**2 / 2)
        return Kernel(geometry.kernel, gamma), tuple(inputs)

    def climbed(self, geometry: Geometry, progress: Progress, steps: int, rows: Rows | None = None) -> DistanceKernel:
        found = climb(evaluate(geometry, rows or self.evidence.rows, progress), progress, steps)
        return DistanceKernel.of(self.study, self.target, found)

    def reweighted(self, variances: Floats, progress: Progress) -> DistanceKernel:
        rows = replace(self.evidence.rows, variances=variances)
        found = self.climbed(self.geometry.with_inputs_fixed(), progress, 4, rows)
        return replace(found, tuned=self.tuned)

    def for_ridge(self, ridge: float, progress: Progress) -> DistanceKernel:
        if not self.geometry.free[SHARED]:
            return self
        geometry = self.geometry.with_inputs_fixed().with_value(RIDGE, math.log(ridge), free=False)
        found = self.climbed(geometry, progress, 8)
        return found if math.isfinite(found.cost) else self

    def regrouped(self, size: int, progress: Progress, steps: int) -> DistanceKernel:
        """In blocks of this size, cut by the distances that have been learned."""
        rows = self.evidence.rows
        if len(rows.blocks) == 1:
            return self
        found = self.climbed(self.geometry, progress, steps, rows.in_blocks(self.geometry.apply(rows.columns)[0], size))
        return found if math.isfinite(found.cost) else self

    def or_better(self, other: DistanceKernel, margin: float = 0.0) -> DistanceKernel:
        """The evidence has an equal vote, since on few rows the left-out error alone is a noisy judge."""
        lead = (other.advantage(self) + min(self.cost - other.cost, LOUDEST_EVIDENCE)) / 2
        return other if lead > margin else self


def improvements(study: Study, variances: Floats, progress: Progress) -> Iterator[DistanceKernel]:
    """The best proposal after each stage. Every stage makes the model richer only where that predicts better."""
    settings, features = study.settings, len(study.varying)
    names = [name for name in given.open_kernels(settings) if name in given.DISTANCE_KERNELS]
    cheap_rbf = "rbf" in names and has_low_rank("rbf", features)
    if cheap_rbf and study.table_rows > MOST_ROWS_AT_FULL_RANK:
        names = ["rbf"]
    progress.report(0.0, "Choosing the width")
    yield (best := _shared_scale(study, variances, names[0], progress))

    if given.may_shape_inputs(settings) and 1 < features <= MOST_SCALED_INPUTS:
        progress.report(0.15, "Scaling each input")
        geometry = best.geometry.freeing(SCALES, np.arange(features), 0.0, SCALE_SPREAD)
        yield (best := best.or_better(best.climbed(geometry, progress, 12)).regrouped(BLOCK_ROWS, progress, 0))

    if given.may_shape_inputs(settings) and features > 1:
        best = _with_overlooked_inputs(best, progress)

    progress.report(0.35, "Trying warps")
    yield (best := _with_warps(best, progress))

    progress.report(0.6, "Choosing the kernel")
    if len(names) > 1:
        # From the middling Matérn 5/2, go smoother; failing that, rougher for as long as it helps.
        middling, tall = best, study.table_rows > 2 * len(study.z)
        bonus = LOW_RANK_BONUS if tall and cheap_rbf else 0
        best = best.or_better(_with_kernel(best, "rbf", progress), -bonus)
        if best is middling:
            best = best.or_better(_with_kernel(best, "matern32", progress), ROUGHNESS_MARGIN)
        # On several inputs the Laplacian is not just rougher: it lets each input step by itself, as a tree does.
        if best.geometry.kernel == "matern32" or (features > 1 and len(study.z) >= ROWS_FOR_STEPS):
            start = best if best.geometry.kernel == "matern32" else middling
            best = best.or_better(_with_kernel(start, "laplacian", progress), ROUGHNESS_MARGIN)
    progress.report(0.85, "Refining")
    yield best.regrouped(LARGE_BLOCK_ROWS, progress, 3)


def _shared_scale(study: Study, variances: Floats, name: KernelName, progress: Progress) -> DistanceKernel:
    """The evidence can have a peak for a trend and another for fine detail, so widths are scanned first."""
    columns = study.z.T.copy()
    (features, count), y = columns.shape, study.target.forward(study.samples.y)
    rows = Rows(columns, y - y.mean(), variances, ()).in_blocks(columns, BLOCK_ROWS)
    usual = 1 / math.sqrt(columns.var(axis=1).sum())
    if study.settings.gamma is not None:
        geometry = _at_gamma(Geometry.shared(name, features, usual, FIRST_RIDGE, usual), study.settings.gamma)
        return DistanceKernel.of(study, study.target, climb(evaluate(geometry, rows, progress), progress))

    finest = max(count ** (1 / features) / 4, 2.0)
    scales = usual * np.geomspace(0.4, finest, max(2, round(math.log(finest / 0.4, 3.5)) + 1))
    starts = [evaluate(Geometry.shared(name, features, scale, FIRST_RIDGE, usual), rows, progress) for scale in scales]
    best = climb(min(starts, key=lambda start: start.cost), progress)
    if len(scales) > 2 and best.geometry.scales[0] < scales[-1] / 8:
        fine = climb(starts[-1], progress, 3)
        best = climb(fine, progress) if fine.cost < best.cost else best
    return DistanceKernel.of(study, study.target, best)


def _with_overlooked_inputs(best: DistanceKernel, progress: Progress) -> DistanceKernel:
    """Among many inputs, the evidence has no slope towards one that matters only through a bend. Start afresh there."""
    rows, old = best.evidence.rows, best.geometry
    found = telling_features(rows.columns, best.residuals)
    if not len(found := found[old.scales[found] < BENDING_SCALE / 2]):
        return best
    features = len(rows.columns)
    shared = FAINT_START / math.sqrt(features)
    geometry = Geometry.shared(old.kernel, features, shared, FIRST_RIDGE, shared)
    if features <= MOST_SCALED_INPUTS:
        geometry = geometry.freeing(SCALES, np.arange(features), 0.0, SCALE_SPREAD)
    geometry = geometry.freeing(SCALES, found, math.log(BENDING_SCALE / shared), SCALE_SPREAD)
    rows = rows.in_blocks(geometry.apply(rows.columns)[0], BLOCK_ROWS)
    return best.or_better(best.climbed(geometry, progress, 12, rows))


def _with_warps(best: DistanceKernel, progress: Progress) -> DistanceKernel:
    """A power law needs both kinds of warp at once, so input warps are tried with and without the target's."""
    study = best.study
    unwarped = _with_input_warps(best, progress)
    if not given.may_warp_target(study.settings) or study.typical_error or not (warp := target_warp(best)):
        return unwarped
    rows = replace(best.evidence.rows, y=warp.forward(study.samples.y))
    warped = _with_input_warps(replace(best, target=warp).climbed(best.geometry, progress, 6, rows), progress)
    # The evidence is for the warped target, so only the error in the target's own units can decide.
    return warped if warped.advantage(unwarped) > WARP_MARGIN else unwarped


def _with_input_warps(base: DistanceKernel, progress: Progress) -> DistanceKernel:
    columns = base.evidence.rows.columns
    may_warp = given.may_shape_inputs(base.study.settings) and len(columns) <= MOST_WARPED_INPUTS
    if may_warp and (bent := with_input_warps(base.geometry, columns)):
        return base.or_better(base.climbed(bent, progress, 8), WARP_MARGIN)
    return base


def _with_kernel(base: DistanceKernel, name: KernelName, progress: Progress) -> DistanceKernel:
    geometry, gamma = replace(base.geometry, kernel=name), base.study.settings.gamma
    if gamma is not None:
        return base.climbed(_at_gamma(geometry, gamma), progress, 6)
    shift = EQUIVALENT_SCALES[name] - EQUIVALENT_SCALES[base.geometry.kernel]
    return base.climbed(geometry.with_value(SHARED, geometry.values[SHARED] + shift), progress, 6)


def _at_gamma(geometry: Geometry, gamma: float) -> Geometry:
    scale = gamma if geometry.kernel == "laplacian" else math.sqrt(2 * gamma)
    return geometry.with_value(SHARED, math.log(scale), free=False)
