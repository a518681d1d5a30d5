"""The structure benchmark's plumbing, with none of the packages that only it needs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from tests.benchmarks import structure, structure_gp, structure_series
from tests.benchmarks.structure_data import SETS, Case, Source, raw_samples
from tests.benchmarks.structure_peers import coded
from tests.benchmarks.tables import train_test_splits


def messy():
    size = np.arange(40.0)
    return pd.DataFrame(
        {
            "size": np.where(size % 7 == 3, np.nan, size),
            "colour": ["red", "blue", None, "green"] * 10,
            "mass": np.where(size == 5, np.nan, 2 * size),
        }
    )


def test_no_table_is_listed_twice():
    names = [source.name for sources in structure.SOURCES.values() for which in SETS for source in sources(which)]
    assert len(names) == len(set(names))


def test_only_an_empty_target_costs_a_row(tmp_path):
    messy().to_csv(tmp_path / "messy.csv", index=False)
    samples = raw_samples(tmp_path / "messy.csv")
    assert [heading.kind for heading in samples.inputs] == ["number", "category"]
    assert len(samples) == 39
    assert list(np.isnan(samples.x).sum(axis=0)) == [6, 10]

    fitted, new, owners = coded(samples, np.full((1, 2), np.nan))
    assert list(owners) == [0, 1, 2, 2, 2, 2]
    assert np.isfinite(fitted).all() and np.isfinite(new).all()


def test_a_peer_is_measured_once(tmp_path):
    calls = []

    def mean(train, x):
        calls.append(len(train))
        return np.full(len(x), train.y.mean())

    source = Source("made/messy", messy, train_test_splits, {"mean": mean})
    assert Case(source, tmp_path).best_peer == Case(source, tmp_path).best_peer
    assert len(calls) == 4


def test_forecasts_are_of_the_two_years_after_the_fitted_rows(tmp_path):
    path = tmp_path / "monthly.csv"
    pd.DataFrame({"date": pd.date_range("2000-01", periods=84, freq="MS"), "sales": range(84)}).to_csv(
        path, index=False
    )
    pairs = structure_series.origins(structure_series.RHYTHMS["monthly"], raw_samples(path))
    assert [(train.y[-1], test.y[0], test.y[-1]) for train, test in pairs] == [(59, 60, 83), (47, 48, 71), (35, 36, 59)]


def test_the_gaussian_process_has_scikit_learns_likelihood_and_gradient():
    rng = np.random.default_rng(0)
    x, y, logs = rng.normal(size=(30, 3)), rng.normal(size=30), rng.normal(size=5)
    kernel = Matern(np.ones(3), nu=2.5) * ConstantKernel() + WhiteKernel()
    peer = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(x, y)
    likelihood, slopes = peer.log_marginal_likelihood(logs, eval_gradient=True)
    cost, gradient = structure_gp.cost(logs, x, y, np.arange(3))
    assert [cost, *gradient] == pytest.approx([-likelihood, *-slopes])
