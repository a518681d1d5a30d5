"""Proposals for the kernels that have no width: linear, polynomial and spline. Only the ridge is left to tune."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.gp.spectrum import Spectrum
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.encoding import encode, features
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.proposal import Proposal
from svr_lab.engine.tuning.study import Study
from svr_lab.engine.tuning.warps import has_long_tail, logarithm

# A smaller γ moves the weight of a polynomial to its lower powers.
GAMMA_FACTORS = (0.2, 0.04)
# A power law magnifies the errors of its exponents, so it needs this many rows for each.
ROWS_PER_EXPONENT = 5


@dataclass(frozen=True, eq=False)
class FixedKernel(Proposal):
    kernel: Kernel
    inputs: tuple[Transform, ...]

    def kernel_and_inputs(self) -> tuple[Kernel, tuple[Transform, ...]]:
        return self.kernel, self.inputs

    def reweighted(self, variances: Floats, progress: Progress) -> FixedKernel:
        progress.check()
        return replace(_propose(self.study, self.kernel, variances, self.inputs, self.target), tuned=self.tuned)


def _propose(
    study: Study, kernel: Kernel, variances: Floats, inputs: tuple[Transform, ...], target: Transform
) -> FixedKernel:
    z = encode(study.samples.inputs, study.samples.x, inputs)
    if kernel.name == "linear":
        spectrum = Spectrum.of_features(z[:, study.varying], 1 / variances)
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = kernel.matrix(z, z)
        if not np.abs(matrix).max() < 1e150:
            raise Refusal(f"The {kernel.name} kernel overflows on these inputs; use a lower degree or fewer inputs.")
        spectrum = Spectrum.of_matrix(matrix, 1 / variances)
    ridge = spectrum.best_ridge(target.forward(study.samples.y))
    return FixedKernel(
        study,
        target,
        variances,
        ridge.strength,
        ridge.sigma,
        ridge.residuals,
        ridge.deviations,
        1.0,
        ridge.is_weakest,
        ridge.cost,
        kernel,
        inputs,
    )


def best_fixed(study: Study, kernel: Kernel) -> FixedKernel:
    best = _propose(study, kernel, study.variances, study.inputs, study.target)
    if kernel.name == "poly" and study.settings.gamma is None and kernel.coef0:
        for factor in GAMMA_FACTORS:
            wider = replace(kernel, gamma=kernel.gamma * factor)
            other = _propose(study, wider, study.variances, study.inputs, study.target)
            best = other if other.advantage(best) > 0 else best
    return best


def power_law(study: Study) -> FixedKernel | None:
    """A straight line on logarithm-like scales, where the target and some inputs have long tails."""
    samples, settings = study.samples, study.settings
    if not (given.may_warp_target(settings) and given.may_shape_inputs(settings)) or study.typical_error:
        return None
    if len(samples) < ROWS_PER_EXPONENT * len(study.varying) or not has_long_tail(samples.y):
        return None
    columns, inputs = encode(samples.inputs, samples.x).T, list(study.inputs)
    if len(study.wild_inputs) or not any(map(has_long_tail, columns)):
        return None
    # Every number is bent, since along one that is not the fit would grow exponentially beyond the data.
    for feature, (_, level) in enumerate(features(samples.inputs)):
        if level is None and feature in study.varying:
            inputs[feature] = logarithm(columns[feature])
    law = _propose(study, Kernel("linear"), study.variances, tuple(inputs), logarithm(samples.y))
    return replace(law, tuned=2.0)
