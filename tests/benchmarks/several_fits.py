"""How the time to fit, tabulate and predict grows with the number of groups.

python -m tests.benchmarks.several_fits
"""

import time

import numpy as np

from svr_lab.engine.batches.fitting import fit_batch
from svr_lab.engine.batches.members import arranged
from svr_lab.engine.batches.overview import overview_of
from svr_lab.engine.batches.predicting import predict_all
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings

ROWS = 30


def seconds(groups, settings, validate):
    rng, group = np.random.default_rng(0), np.repeat(np.arange(groups), ROWS)
    # The groups are copies, since the time of one automatic fit depends on its rows.
    x, noise = np.tile(rng.uniform(0, 3, ROWS), groups), np.tile(rng.normal(0, 0.1, ROWS), groups)
    table = Table.of_numbers({"group": group, "x": x, "y": np.sin(x) + noise})
    start = time.process_time()
    dataset, batch = arranged(Dataset(table, Roles("y", ("x",))), ("y",), "group")
    batch = fit_batch(dataset, settings, batch, Progress(), validate=validate)
    overview_of(dataset, batch)
    predict_all(dataset, batch, table, 0.95)
    return time.process_time() - start


if __name__ == "__main__":
    seconds(2, Settings(), True)
    given = Settings(kernel="rbf", gamma=1.0, C=1.0, epsilon=0.1, slack=1)
    for name, few, settings, validate in (("automatic", 3, Settings(), True), ("all given", 200, given, False)):
        short, long = (seconds(groups, settings, validate) for groups in (few, 10 * few))
        print(f"{name}: {few} groups {short:.2f} s, {10 * few} groups {long:.2f} s, ratio {long / short:.1f}")
