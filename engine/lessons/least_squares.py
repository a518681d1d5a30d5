"""Least squares in two weights, small enough to be drawn as level curves."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The error ‖Φw − y‖² of a design Φ and targets y."""

    design: Floats
    y: Floats

    @staticmethod
    def around(best: Floats, correlation: float) -> "LeastSquares":
        """Two features of unit length with this correlation, and targets that `best` fits exactly."""
        design = np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]])
        return LeastSquares(design, design @ best)

    @property
    def gram(self) -> Floats:
        return self.design.T @ self.design

    @property
    def moments(self) -> Floats:
        return self.design.T @ self.y

    def error(self, w: Floats) -> Floats:
        return np.sum((w @ self.design.T - self.y) ** 2, axis=-1)

    def gradient(self, w: Floats) -> Floats:
        return 2 * (self.gram @ w - self.moments)

    def hessian(self, w: Floats) -> Floats:
        return 2 * self.gram

    def closed_form(self, penalty: float = 0.0) -> Floats:
        """The minimum of the error plus penalty · ‖w‖²."""
        return np.linalg.solve(self.gram + penalty * np.eye(len(self.gram)), self.moments).astype(float)
