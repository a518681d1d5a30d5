from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation import linear


@pytest.mark.parametrize("absorbed_from", [1, 1000])
def test_many_levels_give_the_likeliest_ridge_on_a_column_for_each(monkeypatch, absorbed_from):
    monkeypatch.setattr(linear, "ABSORBED_FROM", absorbed_from)
    rng = np.random.default_rng(0)
    codes, weights = rng.integers(60, size=200), rng.uniform(0.5, 2, 200)
    x = rng.normal(size=(200, 2)) + codes[:, None] / 30
    y = x @ [1, -2] + rng.normal(size=60)[codes] + rng.normal(size=200)
    inputs = Heading("a"), Heading("b"), Heading("site", "category", levels=tuple(map(str, range(60))))
    samples = replace(Samples.of_arrays(np.column_stack([x, codes]), y, weights), inputs=inputs)
    folds = Folds(np.arange(200) % 4, "folds")
    found, (train, test) = linear.held_out_linear(samples, folds, Progress()), folds.splits()[0]

    z = np.column_stack([x, codes[:, None] == np.unique(codes[train])])
    z /= z[train].std(axis=0)

    def deviance(strength):
        covariance = z[train] @ z[train].T / strength + np.diag(1 / weights[train]) + 1e6
        return (len(train) - 1) * np.log(y[train] @ np.linalg.solve(covariance, y[train])) + np.linalg.slogdet(
            covariance
        )[1]

    expected = Ridge(min(np.logspace(-1, 3, 40), key=deviance)).fit(z[train], y[train], weights[train])
    assert found[test] == pytest.approx(expected.predict(z[test]), abs=0.12)


def test_a_category_alone_predicts_about_its_levels_means():
    codes = np.arange(600) % 30
    y = np.sin(codes) + np.random.default_rng(0).normal(0, 0.01, 600)
    inputs = (Heading("site", "category", levels=tuple(map(str, range(30)))),)
    samples = replace(Samples.of_arrays(codes, y), inputs=inputs)
    found = linear.held_out_linear(samples, Folds(np.arange(600) // 150, "folds"), Progress())
    assert found == pytest.approx(np.sin(codes), abs=0.015)
