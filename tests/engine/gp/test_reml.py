from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.stats import multivariate_normal

from svr_lab.engine.gp import hyperparameters as roles
from svr_lab.engine.gp.hyperparameters import Hyperparameters
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.transform import Transform
from tests.engine.kernels.made import INPUTS, random_kernel, rows

COUNT = 45
X = rows(COUNT)
Y = np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 3] + 0.1 * np.random.default_rng(0).normal(size=COUNT)
SPECIMENS = np.random.default_rng(1).permutation(COUNT) // 3
ROWS = replace(Rows.of(X.T.copy(), Y, np.linspace(0.5, 2, COUNT), SPECIMENS), signal=np.abs(Y))
SEEDS = range(36)


def evaluate(hyperparameters, some=ROWS):
    return climb(hyperparameters, some, Progress(), 0)


def everything_open(seed):
    rng, kernel = np.random.default_rng(seed), random_kernel(seed)
    made = Hyperparameters(kernel, sigmoid=seed % 2 == 0).opened(roles.RIDGE, -1.5, 2.0, -3.0)
    place = 0
    for term in kernel.terms:
        made = made.opened((roles.AMPLITUDE, place), rng.normal() / 3, 1.0, 0.0)
        if hasattr(term, "gamma"):
            made = made.opened((roles.SHARPNESS, place), rng.normal() / 3, 1.0)
            places = np.arange(len(term.columns))
            made = made.opened((roles.RELEVANCES, place), rng.normal(size=len(places)) / 3, 1.0, 0.0, places)
        for name in term.tunable:
            made = made.opened((name, place), rng.normal() / 3, 1.0)
        place += len(term.factors)
    made = made.opened(roles.SPECIMEN, 0.3, 2.0).opened(roles.NOISE_FLOOR, -1.0, 2.0)
    warped = np.array([0, 2])
    return made.opened(roles.KNEES, 0.2, 1.0, places=warped).opened(roles.ORIGINS, 0.3, 1.0, places=warped)


def plain_covariances(made, evidence):
    """The kernel's and the noise's, from the model's own kernel and transforms."""
    transforms = made.transforms(ROWS.columns, [Transform()] * INPUTS)
    z = np.column_stack([transform.forward(values) for transform, values in zip(transforms, X.T, strict=True)])
    growth = np.sqrt(evidence.variances / ROWS.variances)
    shared = made.size(roles.SPECIMEN) * (SPECIMENS[:, None] == SPECIMENS) * growth * growth[:, None]
    return made.tuned_kernel(INPUTS).matrix(z, z), made.size(roles.RIDGE) * (np.diag(evidence.variances) + shared)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_gradient_of_any_sum_of_products_matches_differences(seed):
    made = everything_open(seed)
    some = replace(ROWS, aside=np.arange(COUNT) == 7).in_blocks(ROWS.columns, 30)
    steps = 1e-6 * np.eye(len(made.vector))
    costs = np.array([[evaluate(made.at(made.vector + sign * step), some).cost for sign in (1, -1)] for step in steps])
    assert evaluate(made, some).gradient == pytest.approx((costs[:, 0] - costs[:, 1]) / 2e-6, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_likelihood_is_that_of_the_contrasts(seed):
    evidence = evaluate(made := everything_open(seed))
    contrasts = null_space(np.ones((1, COUNT)))
    covariance = evidence.signal_variance * contrasts.T @ sum(plain_covariances(made, evidence)) @ contrasts
    prior = sum(np.sum(((group.values - group.mean) / group.spread) ** 2) for group in made.groups.values()) / 2
    expected = prior + np.log(COUNT) / 2 - multivariate_normal(cov=covariance).logpdf(Y @ contrasts)
    assert evidence.cost == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_left_out_residuals_match_refits(seed):
    evidence = evaluate(made := everything_open(seed))
    bordered = np.block([[sum(plain_covariances(made, evidence)), np.ones((COUNT, 1))], [np.ones(COUNT), 0]])

    def missed(out):
        rest = np.delete(np.arange(COUNT + 1), out)
        return Y[out] - bordered[np.ix_(out, rest)] @ np.linalg.solve(bordered[np.ix_(rest, rest)], np.r_[Y, 0][rest])

    members = np.flatnonzero(SPECIMENS == 4)
    assert evidence.leave_one_out[0][[17]] == pytest.approx(missed([17]), abs=1e-6)
    assert evidence.leave_specimen_out[members] == pytest.approx(missed(members), abs=1e-6)


def test_a_row_that_is_set_aside_is_as_good_as_absent():
    made, kept = Hyperparameters(RBF()).opened(roles.RIDGE, -2.0, 1.0), np.arange(COUNT) != 5
    aside = evaluate(made, replace(ROWS, aside=~kept))
    absent = evaluate(made, Rows.of(X[kept].T.copy(), Y[kept], ROWS.variances[kept]))
    assert (aside.cost, aside.sigma) == pytest.approx((absent.cost, absent.sigma))


def test_the_climb_ends_where_the_gradient_vanishes():
    start = Hyperparameters(RBF()).opened(roles.RIDGE, -2.0, 3.0).opened((roles.SHARPNESS, 0), 0.0, 2.0)
    top = climb(start.opened((roles.RELEVANCES, 0), 0.0, 1.0, places=np.arange(INPUTS)), ROWS, Progress(), 100, 1e-8)
    assert top.cost < evaluate(start).cost
    assert np.abs(top.gradient).max() < 0.01


def test_a_singular_matrix_is_never_the_best():
    twice = replace(ROWS, columns=np.zeros((INPUTS, COUNT)), variances=np.zeros(COUNT))
    assert evaluate(Hyperparameters(RBF()).opened(roles.RIDGE, 0.0, 1.0), twice).cost == np.inf


@pytest.mark.parametrize("size", [2, 40, 150])
def test_blocks_keep_small_specimens_whole_and_share_out_large_ones(size):
    labels = np.arange(600) // size
    blocks = Rows.of(rows(600).T.copy(), np.zeros(600), np.ones(600), labels).in_blocks(rows(600).T, 200).blocks
    assert sorted(np.concatenate(blocks)) == list(range(600))
    held = [len(set(labels[block])) for block in blocks]
    assert sum(held) == 300 if size == 2 else held == [600 // size] * 3
