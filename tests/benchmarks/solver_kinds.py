"""The other kernels and formulations, and prediction, for solver_speed. All run in this process."""

import time
from functools import partial

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.benchmarks.solver_peer import MODULES, peer_model, standardised
from tests.benchmarks.solver_tables import eight_inputs

ROWS, PREDICTED_ROWS = 4000, 30_000
USUAL = {"kernel": "rbf", "gamma": 1 / 8, "C": 3.0, "epsilon": 0.1}
KINDS = {
    "RBF": {},
    "ν = 0.5": {"epsilon": None, "nu": 0.5},
    "linear": {"kernel": "linear", "gamma": None},
    "polynomial, degree 3": {"kernel": "poly", "degree": 3, "coef0": 1.0},
    "Matérn 3/2": {"kernel": "matern32"},
    "Matérn 5/2": {"kernel": "matern52"},
    "Laplacian": {"kernel": "laplacian"},
    "spline, 1 input": {"kernel": "spline", "gamma": None, "degree": 1},
    "2-norm slack": {"slack": 2},
    "2-norm slack, ε = 0": {"slack": 2, "epsilon": 0.0},
}


def timed(work):
    time.sleep(0.2)  # the last contestant's threads spin for a while
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def peer_seconds(given, fit, x, y):
    """LIBSVM lacks some kernels. It is given their matrix, whose making is not counted."""
    if given.get("slack") == 2:
        from sklearn.kernel_ridge import KernelRidge

        ridge = KernelRidge(alpha=1 / (2 * given["C"]), kernel="rbf", gamma=given["gamma"])
        return {} if given["epsilon"] else {"KernelRidge": timed(partial(ridge.fit, x, y))[1]}
    if given["kernel"] in ("rbf", "linear", "poly"):
        return {peer: timed(partial(peer_model(peer, **given).fit, x, y))[1] for peer in MODULES}
    model = peer_model("LIBSVM", kernel="precomputed", C=given["C"], epsilon=given["epsilon"])
    return {"LIBSVM, given the matrix": timed(partial(model.fit, fit.model.plan.kernel.matrix(x, x), y))[1]}


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def line(name, ours, peers):
    listed = ", ".join(f"{peer} {seconds:.3g}" for peer, seconds in peers.items()) or "none has it"
    print(row(name, f"{ours:.3g}", listed, f"{min(peers.values()) / ours:.1f}×" if peers else ""), flush=True)


def kinds():
    print(f"\n| {ROWS:,} × 8, C = 3 | ours | peers | over the faster |\n" + "|---" * 4 + "|")
    all_x, y = map(standardised, eight_inputs(ROWS))
    models = {}
    for name, changes in KINDS.items():
        given = {field: value for field, value in (USUAL | changes).items() if value is not None}
        x = all_x[:, :1] / 4 if given["kernel"] == "spline" else all_x
        fit = timed(partial(auto_fit, Samples.of_arrays(x, y), Settings(**given, scale=False)))[0]
        line(name, fit.seconds, peer_seconds(given, fit, x, y))
        models[name] = fit.model, given
    new = np.random.default_rng(1).normal(size=(PREDICTED_ROWS, 8))
    for name in ("RBF", "polynomial, degree 3", "linear"):
        model, given = models[name]
        peers = {peer: timed(partial(peer_model(peer, **given).fit(all_x, y).predict, new))[1] for peer in MODULES}
        line(f"predicting {PREDICTED_ROWS:,} rows, {name}", timed(partial(model.predict, new))[1], peers)
