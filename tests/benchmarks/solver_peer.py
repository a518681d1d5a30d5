"""One peer's fit in a process of its own, for solver_speed: python -m tests.benchmarks.solver_peer PEER CSV SETTINGS"""

import json
import sys
import time
from importlib import import_module

import numpy as np

MODULES = {"LIBSVM": "sklearn.svm", "oneDAL": "sklearnex.svm"}
PROBES = 300


def peer_model(peer, **settings):
    """A first, tiny fit starts the peer's threads, so that the timed one doesn't pay for that."""
    kind = getattr(import_module(MODULES[peer]), "NuSVR" if "nu" in settings else "SVR")
    kind().fit(np.eye(20), np.arange(20.0))
    return kind(cache_size=2000, tol=1e-3, **settings)


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


if __name__ == "__main__":
    settings = json.loads(sys.argv[3])
    table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
    scaled = standardised(table) if settings.pop("scale") else table
    x, y, model = scaled[:, :-1].copy(), scaled[:, -1].copy(), peer_model(sys.argv[1], **settings)
    began = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - began
    print(json.dumps({"fit_seconds": seconds, "predictions": model.predict(x[:PROBES]).tolist()}))
