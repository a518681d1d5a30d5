"""Random sums and products of every kind of kernel."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.kernels import KINDS, named
from svr_lab.engine.kernels.kernel import combined

INPUTS = 4


def rows(count, seed=0):
    """The last input holds the codes of a category."""
    rng = np.random.default_rng([seed, 1])
    return np.column_stack([rng.uniform(-1, 1, (count, INPUTS - 1)), rng.integers(0, 3, count)])


def random_term(rng, name=None):
    name = name or rng.choice(list(KINDS))
    columns = (INPUTS - 1,) if name == "category" else rng.permutation(INPUTS - 1)[: rng.integers(1, INPUTS)].tolist()
    degree, knots = [(1, 0), (0, 4), (1, 6), (2, 3)][rng.integers(4)]
    term = named(name, gamma=rng.uniform(0.2, 2), degree=degree + (name == "poly"), coef0=rng.uniform(), knots=knots)
    scales = tuple(rng.uniform(0.3, 2, len(columns)).tolist()) if name != "spline" and rng.random() < 0.6 else ()
    own = {field: rng.uniform(0.5, 1.5) for field in term.tunable}
    return replace(term, columns=tuple(columns), scales=scales, amplitude=rng.uniform(0.3, 2), **own)


def random_kernel(seed):
    """Each kind takes its turn as the first term."""
    rng, first = np.random.default_rng(seed), list(KINDS)[seed % len(KINDS)]
    products = [[random_term(rng) for _ in range(rng.integers(1, 4))] for _ in range(rng.integers(1, 4))]
    products[0][0] = random_term(rng, first)
    return combined(tuple(map(tuple, products))).spanning(rows(200))
