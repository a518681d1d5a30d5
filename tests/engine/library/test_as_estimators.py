import _thread
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from svr_lab import SVR, AutoSVR, NuSVR
from svr_lab.engine.errors import Stopped
from svr_lab.engine.library import running
from svr_lab.engine.progress import Progress
from svr_lab.resources.packaging import ROOT
from tests.engine.library.made import split, words


def failed_checks(estimator):
    outcomes = check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 50
    return {outcome["check_name"] for outcome in outcomes if outcome["status"] == "failed"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SVR(), svm.SVR()),
        (SVR(kernel="precomputed"), svm.SVR(kernel="precomputed")),
        (NuSVR(), svm.NuSVR()),
        (AutoSVR(), svm.SVR()),
    ],
    ids=repr,
)
def test_no_check_fails_that_scikit_learns_own_svr_passes(ours, theirs):
    assert failed_checks(ours) <= failed_checks(theirs)


def test_a_search_in_other_processes_scores_as_scikit_learns_does(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    x, y, _ = split(200)
    grid = {"svr__C": [0.3, 10], "svr__kernel": ["rbf", "linear"]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), kind()), grid, cv=3, n_jobs=jobs).fit(x, y)
        for kind, jobs in ((SVR, 2), (svm.SVR, None))
    )
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=1e-3)


def test_cross_validation_cuts_a_precomputed_matrix_both_ways():
    x, y, _ = split(90)
    ours = cross_val_score(SVR(kernel="precomputed"), rbf_kernel(x, gamma=0.2), y)
    np.testing.assert_allclose(ours, cross_val_score(svm.SVR(gamma=0.2), x, y), atol=1e-3)


def test_threads_give_what_one_does():
    jobs = [
        (model, *split(rows, seed=seed))
        for seed in range(2)
        for model, rows in ((SVR(), 900), (NuSVR(kernel="linear"), 700), (SVR(kernel="sigmoid"), 300), (AutoSVR(), 40))
    ]

    def predicted(job):
        model, x, y, new = job
        return clone(model).fit(x, y).predict(new)

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(predicted, jobs)), list(map(predicted, jobs)), rtol=1e-9)


@pytest.mark.parametrize(
    ("model", "data"), [(SVR(), words(60, 9000)), (NuSVR(kernel=rbf_kernel), split(60)), (SVR(), split(1500, 1))]
)
def test_every_form_of_fit_pickles(model, data):
    x, y, new = data
    copy = pickle.loads(pickle.dumps(model.fit(x, y)))
    np.testing.assert_array_equal(copy.predict(new), model.predict(new))


@pytest.mark.parametrize("model", [SVR(), SVR(kernel="sigmoid"), AutoSVR()], ids=repr)
def test_ctrl_c_stops_the_work(model, monkeypatch):
    check, interrupted, stopped, whole = Progress.check, threading.Event(), threading.Event(), Progress()
    monkeypatch.setattr(running, "Progress", lambda: whole)

    def interrupting(progress):
        if progress.stop_flag is whole.stop_flag and not interrupted.is_set():
            interrupted.set()
            _thread.interrupt_main()
            while not progress.stopped and not stopped.wait(0.01):
                pass
        try:
            check(progress)
        except Stopped:
            stopped.set()
            raise

    monkeypatch.setattr(Progress, "check", interrupting)
    x, y, new = split(700)
    with pytest.raises(KeyboardInterrupt):
        model.fit(x, y)
    assert stopped.wait(30)
    with pytest.raises(NotFittedError):
        model.predict(new)


UNTOUCHED = """
import gc, os, signal, sys, warnings
import svr_lab
assert not {"numpy", "sklearn"} & set(sys.modules)
assert [name for name in dir(svr_lab) if name[0] != "_"] == ["AutoSVR", "NuSVR", "SVR", "load"]

import numpy as np, sklearn.base, threadpoolctl
pools = threadpoolctl.ThreadpoolController()
def settings():
    return (list(warnings.filters), np.geterr(), dict(os.environ), signal.getsignal(signal.SIGINT), gc.isenabled(),
            pools.info(), np.random.get_state()[1].tolist(), sklearn.get_config())
before = settings()
from svr_lab import SVR, AutoSVR
assert not {"numba", "matplotlib", "cvxopt"} & set(sys.modules)
x = np.random.default_rng(0).normal(size=(600, 3))
SVR().fit(x, np.sin(x[:, 0])).predict(x)
AutoSVR().fit(x[:30], x[:30, 0] * x[:30, 1]).predict(x)
assert settings() == before
assert "PySide6" not in sys.modules
"""


def test_importing_is_light_and_neither_it_nor_fitting_changes_a_global_setting():
    done = subprocess.run([sys.executable, "-c", UNTOUCHED], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
