import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.stats import ttest_rel
from sklearn.cross_decomposition import PLSRegression

from svr_lab.engine.cli.app import main
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.insight import rivalry
from svr_lab.engine.progress import Progress
from svr_lab.engine.rivals.contest import LINE, LOGISTIC, PLS, TREES, paired_test, with_rivals
from svr_lab.engine.rivals.features import Task
from svr_lab.engine.rivals.logistic import predict_logistic
from svr_lab.engine.rivals.pls import predict_pls
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Rival
from tests.engine.storage.made import fitted_project, gappy_dataset, project_of


def task_of(x, y, asked):
    return Task(Samples.of_arrays(x, y), asked, y, (), 0, Progress())


def test_the_logistic_is_the_usual_4pl():
    def curve(x, a, b, c, d):
        return d + (a - d) / (1 + (x / c) ** b)

    x, asked = np.repeat([0, *3.0 ** np.arange(-3, 5)], 2), np.array([0, 0.5, 7])
    y = curve(x, 0.1, 1.3, 2, 3) + np.random.default_rng(0).normal(0, 0.03, len(x))
    expected = curve(asked, *curve_fit(curve, x, y, (0.1, 1.3, 2, 3))[0])
    assert predict_logistic(task_of(x, y, asked[:, None])) == pytest.approx(expected, abs=1e-3)


def test_pls_is_scikit_learns_with_the_components_that_the_data_needs():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(70, 3)) * [9, 3, 1]
    x = factors @ rng.normal(size=(3, 40)) + rng.normal(0, 0.3, (70, 40))
    y = factors.sum(axis=1) + rng.normal(0, 0.5, 70)
    found = predict_pls(task_of(x[:60], y[:60], x[60:]))
    peers = [PLSRegression(k, scale=s).fit(x[:60], y[:60]).predict(x[60:]) for k in range(3, 11) for s in (True, False)]
    assert min(np.abs(found - peer).max() for peer in peers) < 1e-8


def test_the_paired_test_counts_a_specimen_once():
    own, other = np.random.default_rng(0).normal(size=(2, 12)) * [[1], [2]]
    samples = Samples.of_arrays(np.arange(60.0), np.zeros(60))
    _, p = paired_test(samples, own.repeat(5), other.repeat(5), np.arange(12).repeat(5))
    assert p == pytest.approx(ttest_rel(np.abs(own), np.abs(other)).pvalue)


def test_a_rival_that_wins_is_named_and_a_tie_is_never_called_best(tmp_path, capsys):
    x = np.linspace(0, 1, 210)
    y = (x > 0.5) + np.random.default_rng(0).normal(0, 0.05, 210)
    np.savetxt(tmp_path / "step.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    saved = tmp_path / "step.svrlab"
    main(["fit", str(tmp_path / "step.csv"), "--kernel", "linear", "--rivals", "--json", "--save", str(saved)])
    facts = json.loads(capsys.readouterr().out)
    errors = {each["name"]: each["rmse"] for each in facts["rivals"]}
    assert list(errors) == [LINE, PLS, TREES, LOGISTIC]
    assert errors[LINE] == facts["validation_linear_rmse"]
    assert 0.045 < errors[LOGISTIC] < 0.1
    result = open_project(saved).result
    assert "better, by more than chance" in rivalry.verdict(result)
    assert TREES in [rival.name for rival in rivalry.winners(result)]
    tied = replace(result, rivals=(Rival(LINE, 9, 0.001, "worse"), Rival(PLS, 9, 0.2, "tie")))
    assert rivalry.verdict(tied) == "No clear difference from PLS; better than a straight line."
    assert rivalry.verdict(replace(tied, rivals=tied.rivals[:1])).startswith("Best of 2")


def test_rivals_take_gaps_dates_and_categories():
    result = fitted_project(gappy_dataset(30), Settings(kernel="linear"), validated=True).result
    rivals = with_rivals(result, Progress()).rivals
    assert [rival.name for rival in rivals] == [LINE, PLS, TREES]
    assert all(0 < rival.rmse < 1.5 * result.fit.samples.y.std() for rival in rivals)


def test_an_unvalidated_fit_has_no_rivals():
    assert not with_rivals(project_of(np.arange(5.0), np.arange(5.0)).result, Progress()).rivals
