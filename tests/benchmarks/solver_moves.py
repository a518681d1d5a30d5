"""Warm refits and Stop in the engine alone, for solver_speed. tests.benchmarks.window times them with drawing."""

import threading
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import adjusted_plan, auto_fit
from tests.benchmarks.solver_kinds import row
from tests.benchmarks.solver_tables import eight_inputs, noisy_sinc

DRAGS = {"epsilon": np.linspace(0.02, 0.5, 60), "C": np.geomspace(0.1, 100, 60), "gamma": np.geomspace(0.2, 5, 60)}


def refits():
    print("\n| 2,000 rows, median and 95th percentile in ms | ε | C | γ |\n" + "|---" * 4 + "|")
    for make, gamma in ((noisy_sinc, 3.0), (eight_inputs, 1 / 16)):
        samples, usual, cells = Samples.of_arrays(*make(2000)), Settings("rbf", gamma, C=3.0, epsilon=0.15), []
        for field, values in DRAGS.items():
            moves = [replace(usual, **{field: value * (gamma if field == "gamma" else 1)}) for value in values]
            fit, seconds = auto_fit(samples, moves[0]), []
            for settings in moves[1:]:
                fit = fit_plan(samples, adjusted_plan(fit, settings), fit)
                seconds.append(fit.seconds)
            cells.append("{:.1f}, {:.1f}".format(*1000 * np.percentile(seconds, [50, 95])))
        print(row(make.__name__, *cells), flush=True)


def stopping_delay(samples, settings, after):
    progress, asked = Progress(), []
    timer = threading.Timer(after, lambda: (asked.append(time.perf_counter()), progress.stop()))
    timer.start()
    with suppress(Stopped):
        auto_fit(samples, settings, progress)
    ended = time.perf_counter()
    timer.cancel()
    return ended - asked[0] if asked else 0.0


def stops():
    print("\n| fit | longest wait after Stop, ms |\n|---|---|")
    rbf = Settings("rbf", 1 / 8, C=30.0, epsilon=0.1)
    for name, table, settings in (
        ("SMO, 55,000 × 8", eight_inputs(55_000), rbf),
        ("sketch, 55,000 × 8", eight_inputs(55_000), replace(rbf, gamma=0.003, C=1e4)),
        ("factor, 1,000,000 × 1", noisy_sinc(1_000_000), replace(rbf, gamma=7.0)),
        ("QP, 5,000 × 8", eight_inputs(5000), replace(rbf, solver="qp")),
    ):
        delays = [stopping_delay(Samples.of_arrays(*table), settings, after) for after in (0.05, 0.2, 0.5, 0.9, 1.4)]
        print(row(name, f"{1000 * max(delays):.0f}"), flush=True)
