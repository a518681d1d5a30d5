"""The QP's Cholesky factor, made with cvxopt's LAPACK in narrow panels of columns.

Stop is heard between panels, and cvxopt holds the GIL only for as long as it takes to clear one.
"""

import numpy as np
from cvxopt import blas, lapack, matrix

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress

WIDTH = 192


class PanelCholesky:
    """Each panel holds its columns from the diagonal down, and is kept by its first column."""

    def __init__(self, size: int, progress: Progress) -> None:
        self._progress = progress
        self._panels: dict[int, matrix] = {}
        for first in range(0, size, WIDTH):
            progress.check()
            self._panels[first] = matrix(0.0, (size - first, min(WIDTH, size - first)))

    def factor(self, symmetric: Floats, gain: float, diagonal: Floats) -> None:
        """Factor `symmetric` times `gain`, with its diagonal replaced."""
        for first, panel in self._panels.items():
            self._progress.check()
            rows, width = panel.size
            values = np.asarray(panel).T
            np.multiply(symmetric[first : first + width, first:], gain, out=values)
            np.fill_diagonal(values, diagonal[first : first + width])
            for start in range(0, first, WIDTH):
                done, skip = self._panels[start], first - start
                shape = {"m": rows, "n": width, "k": WIDTH, "offsetA": skip, "offsetB": skip}
                blas.gemm(done, done, panel, transB="T", alpha=-1.0, beta=1.0, **shape)
            lapack.potrf(panel, n=width)
            blas.trsm(panel, panel, side="R", transA="T", m=rows - width, n=width, offsetB=width)

    def solve(self, right: Floats) -> Floats:
        x = matrix(right)
        for first, panel in self._panels.items():
            rows, width = panel.size
            blas.trsv(panel, x, n=width, offsetx=first)
            below = {"m": rows - width, "n": width, "offsetA": width, "alpha": -1.0, "beta": 1.0}
            blas.gemv(panel, x, x, offsetx=first, offsety=first + width, **below)
        for first, panel in reversed(self._panels.items()):
            rows, width = panel.size
            below = {"m": rows - width, "n": width, "offsetA": width, "alpha": -1.0, "beta": 1.0}
            blas.gemv(panel, x, x, trans="T", offsetx=first + width, offsety=first, **below)
            blas.trsv(panel, x, trans="T", n=width, offsetx=first)
        return np.asarray(x)[:, 0]
