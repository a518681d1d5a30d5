"""Proposals for the kernels that have no width: linear, polynomial and spline. Only the ridge is left to tune."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import Refusal
from engine.progress import Progress
from engine.selection.proposal import Proposal
from engine.selection.spectrum import Spectrum
from engine.selection.study import Study
from engine.solvers.kernels import Kernel
from engine.svr.encoding import encode
from engine.svr.transform import Transform

# A smaller γ moves the weight of a polynomial to its lower powers.
GAMMA_FACTORS = (0.2, 0.04)


@dataclass(frozen=True, eq=False)
class FixedKernel(Proposal):
    kernel: Kernel

    def kernel_and_inputs(self) -> tuple[Kernel, tuple[Transform, ...]]:
        return self.kernel, self.study.inputs

    def reweighted(self, variances: Floats, progress: Progress) -> FixedKernel:
        progress.check()
        return propose_fixed(self.study, self.kernel, variances)


def propose_fixed(study: Study, kernel: Kernel, variances: Floats) -> FixedKernel:
    if kernel.name == "linear":
        spectrum = Spectrum.of_features(study.z, 1 / variances)
    else:
        z = encode(study.samples.inputs, study.samples.x, study.inputs)
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = kernel.matrix(z, z)
        if not np.abs(matrix).max() < 1e150:
            raise Refusal(f"The {kernel.name} kernel overflows on these inputs; use a lower degree or fewer inputs.")
        spectrum = Spectrum.of_matrix(matrix, 1 / variances)
    ridge = spectrum.best_ridge(study.target.forward(study.samples.y))
    return FixedKernel(
        study,
        study.target,
        variances,
        ridge.strength,
        ridge.sigma,
        ridge.residuals,
        ridge.deviations,
        1.0,
        ridge.is_weakest,
        kernel,
    )


def best_fixed(study: Study, kernel: Kernel) -> FixedKernel:
    best = propose_fixed(study, kernel, study.variances)
    if kernel.name == "poly" and study.settings.gamma is None and kernel.coef0:
        for factor in GAMMA_FACTORS:
            other = propose_fixed(study, replace(kernel, gamma=kernel.gamma * factor), study.variances)
            best = other if other.advantage(best) > 0 else best
    return best
