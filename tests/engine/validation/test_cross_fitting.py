from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.folds import split
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation import cross_fitting
from tests.engine.tuning.made import noisy


@pytest.fixture
def searched(monkeypatch):
    sizes = []
    monkeypatch.setattr(thresholds, "MOST_ROWS", 200)
    monkeypatch.setattr(cross_fitting, "auto_fit", lambda rows, *rest: sizes.append(len(rows)) or auto_fit(rows, *rest))
    return sizes


def held_out(samples):
    samples = with_specimens(samples)
    folds = split(samples)
    return cross_fitting.cross_fitted(samples, Settings(), folds, Progress()), folds


@pytest.mark.parametrize(("rows", "columns", "searches"), [(600, 3, 2), (400, 3, 3), (300, 3, 5), (600, 1, 5)])
def test_folds_share_a_search_only_where_it_would_have_drawn_a_sample(searched, rows, columns, searches):
    predicted, _ = held_out(noisy(rows=rows, columns=columns))
    assert len(searched) == searches
    assert min(searched) > 200
    assert np.isfinite(predicted).all()


def test_few_groups_are_all_seen_by_each_search(searched):
    held_out(replace(noisy(rows=600, columns=3), groups=np.arange(600) % 20))
    assert searched == [480] * 5


@pytest.mark.usefixtures("searched")
@pytest.mark.parametrize("fold", [0, 4])
def test_the_targets_of_a_fold_have_no_effect_on_its_predictions(fold):
    samples = noisy(rows=600, columns=3)
    predicted, folds = held_out(samples)
    own = folds.labels == fold
    changed, _ = held_out(replace(samples, y=samples.y + own * 3 * samples.x[:, 1] ** 2))
    np.testing.assert_array_equal(changed[own], predicted[own])
    assert not np.allclose(changed[~own], predicted[~own])
