"""The time to save, open and export a large project, and the longest wait that each causes another thread.

python -m tests.benchmarks.storage_speed [ROWS]
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.atomic import write_bytes
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.result import Result


def large_project(rows):
    """A model of the first 1,000 rows, laid over all of them, since the fitting is not what is timed."""
    rng = np.random.default_rng(0)
    columns = dict(zip("abcd", rng.normal(size=(4, rows)), strict=True))
    columns["y"] = np.sin(columns["a"]) + columns["b"] + rng.normal(0, 0.2, rows)
    dataset, settings = Dataset(Table.of_numbers(columns), Roles("y", tuple("abcd"))), Settings("rbf", C=1, epsilon=0.3)
    samples = dataset.samples()
    fit = auto_fit(samples.take(np.arange(1000)), settings)
    lower, fitted, upper = fit.model.tube(samples.x)
    beta = np.sign(samples.y - np.clip(samples.y, lower, upper))
    fit = replace(fit, samples=samples, beta=beta, fitted=fitted, lower=lower, upper=upper, outside=beta != 0)
    return Project(dataset, settings, Result(fit, settings))


def measure(name, work):
    with ThreadPoolExecutor(1) as pool:
        began = last = time.perf_counter()
        future, wait = pool.submit(work), 0.0
        while not future.done():
            time.sleep(0.002)
            now = time.perf_counter()
            wait, last = max(wait, now - last), now
        future.result()
    print(f"{name:34}{last - began:7.2f} s   longest wait {1000 * wait:4.0f} ms", flush=True)


if __name__ == "__main__":
    project = large_project(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary) / "large.svrlab"
        measure("Save", partial(save_project, project, path))
        content = path.read_bytes()
        measure(f"Plain write of the same {len(content) / 1e6:.0f} MB", partial(write_bytes, f"{path}.raw", content))
        measure("Open", partial(open_project, path))
        for each in FORMATS:
            if each.key in ("report", "report-pdf", "xlsx", "data"):
                measure(each.label, partial(each.write, project, path.with_suffix(each.suffix), source=path))
