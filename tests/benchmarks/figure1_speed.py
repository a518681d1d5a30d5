"""Figure 1's time per fit, test error included, against the same loop on scikit-learn. Both use one thread."""

import argparse
import time

import numpy as np
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from svr_lab.engine.data.synthetic import draw
from svr_lab.engine.experiments.error_grid import ErrorGrid
from svr_lab.engine.experiments.figure1 import figure1
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.progress import Progress


def peer_errors(grid, trial):
    """The least L¹ and L² error at each ε, from SVR with a precomputed kernel and its default tolerance."""
    x, y = draw(grid.setup.recipe, (trial,))
    gram, cross = grid.kernel.matrix(x, x), grid.kernel.matrix(grid.test_x, x)
    fits = [
        [SVR(kernel="precomputed", C=cost, epsilon=epsilon).fit(gram, y).predict(cross) for cost in grid.costs]
        for epsilon in grid.taus * grid.setup.recipe.sigma
    ]
    misses = np.array(fits) - grid.test_y
    return np.abs(misses).mean(2).min(1), (misses**2).mean(2).min(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    setup = Setup(trials=parser.parse_args().trials)
    grid, ours = ErrorGrid(setup, Progress()), figure1(setup, Runner(threads=1))
    started = time.perf_counter()
    with threadpool_limits(1):
        l1, _ = np.mean([peer_errors(grid, trial) for trial in range(setup.trials)], axis=0)
    peer_seconds, fits = time.perf_counter() - started, ours.facts["fits"]
    for name, seconds in (("SVR Lab", ours.seconds), ("scikit-learn", peer_seconds)):
        print(f"{name}: {1e6 * seconds / fits:,.0f} µs a fit, over {fits:,} fits")
    print(f"{peer_seconds / ours.seconds:.0f} times as fast (target 20)")
    print(f"The L¹ curves differ by at most {np.abs(ours.columns['l1'] / l1 - 1).max():.2%}")


if __name__ == "__main__":
    main()
