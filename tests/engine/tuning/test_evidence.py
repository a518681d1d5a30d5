from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from svr_lab.engine.gp import evidence
from svr_lab.engine.gp.evidence import Rows, climb
from svr_lab.engine.gp.geometry import KNEES, ORIGINS, SCALES, Geometry
from svr_lab.engine.gp.spectrum import Spectrum
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning.given import DISTANCE_KERNELS
from tests.engine.tuning.made import noisy

SAMPLES = noisy(rows=60, columns=3)
VARIANCES = np.linspace(0.5, 2, 60)
ROWS = Rows(SAMPLES.x.T.copy(), SAMPLES.y, VARIANCES, (np.arange(60),))


def evaluate(geometry, rows):
    return evidence.evaluate(geometry, rows, Progress())


def shaped(kernel):
    geometry = Geometry.shared(kernel, 3, 0.8, 0.05, 1.0).freeing(SCALES, np.arange(3), np.array([0.5, 0, -1]), 1.0)
    return geometry.freeing(KNEES, np.array([0, 2]), 0.2, 1.0).freeing(ORIGINS, np.array([2]), 0.3, 1.0)


@pytest.mark.parametrize("kernel", DISTANCE_KERNELS)
def test_the_gradient_matches_differences(kernel):
    geometry, rows = shaped(kernel), ROWS.in_blocks(ROWS.columns, 30)
    differences = []
    for index in np.flatnonzero(geometry.free):
        up, down = (evaluate(geometry.with_value(index, geometry.values[index] + h), rows) for h in (1e-5, -1e-5))
        differences.append((up.cost - down.cost) / 2e-5)
    assert evaluate(geometry, rows).gradient == pytest.approx(differences, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("kernel", DISTANCE_KERNELS)
def test_left_out_residuals_match_refits_with_the_model_s_own_kernel_and_transforms(kernel):
    geometry = shaped(kernel)
    transforms = geometry.transforms(ROWS.columns, [Transform()] * 3)
    z = np.column_stack([transform.forward(values) for transform, values in zip(transforms, ROWS.columns, strict=True)])
    z *= geometry.typical_scale
    matrix = Kernel(kernel, 1.0 if kernel == "laplacian" else 0.5).matrix(z, z) + np.diag(0.05 * VARIANCES)
    bordered = np.block([[matrix, np.ones((60, 1))], [np.ones(60), 0]])
    residuals = evaluate(geometry, ROWS).residuals
    for row in (0, 17, 59):
        rest = np.delete(np.arange(61), row)
        solution = np.linalg.solve(bordered[np.ix_(rest, rest)], np.append(SAMPLES.y, 0)[rest])
        assert residuals[row] == pytest.approx(SAMPLES.y[row] - bordered[row, rest] @ solution, abs=1e-7)


def test_the_climb_ends_where_the_gradient_vanishes():
    start = evaluate(shaped("matern52"), ROWS)
    top = climb(start, Progress(), 100, 1e-8)
    assert top.cost < start.cost
    assert np.abs(top.gradient).max() < 0.01


def test_a_singular_matrix_is_never_the_best():
    twice = replace(ROWS, columns=np.zeros((3, 60)), variances=np.zeros(60))
    assert evaluate(Geometry.shared("rbf", 3, 1.0, 1.0, 1.0), twice).cost == np.inf


@pytest.mark.parametrize("columns", [3, 90])
def test_the_spectrum_gives_scikit_learn_s_ridge(columns):
    samples, weights = noisy(lambda x: x[:, 0], 60, columns, 0.5), 1 / VARIANCES
    x, y = samples.x, samples.y
    ridge = Spectrum.of_features(x, weights).best_ridge(y)
    peer = Ridge(ridge.strength).fit(x[1:], y[1:], weights[1:])
    assert ridge.residuals[0] == pytest.approx(y[0] - peer.predict(x[:1])[0], abs=1e-4)
    assert ridge.dual @ x == pytest.approx(Ridge(ridge.strength).fit(x, y, weights).coef_, abs=1e-4)
    assert Spectrum.of_matrix(x @ x.T, weights).best_ridge(y).residuals == pytest.approx(ridge.residuals, abs=1e-4)
