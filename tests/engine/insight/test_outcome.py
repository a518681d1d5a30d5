from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.insight.outcome import outcome_of
from svr_lab.engine.insight.why import reasons_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.holdout import with_test_rows
from tests.engine.storage.made import fitted_project, gappy_dataset


def outcome(y, settings=Settings(kernel="linear"), tested=()):
    dataset = Dataset(
        Table.of_numbers({"dose": np.arange(60.0) % 30 + np.arange(60) / 99, "y": y}), Roles("y", ("dose",))
    )
    dataset = with_test_rows(dataset, np.array(tested)) if tested else dataset
    return outcome_of(fitted_project(dataset, settings, validated=True).result, dataset)


def test_a_sound_fit_has_nothing_to_check_and_shifted_test_rows_do():
    y = np.arange(60) % 30 + np.random.default_rng(0).normal(size=60)
    assert not outcome(y, tested=range(1, 61, 4)).checks
    shifted = outcome(y + 20 * (np.arange(60) % 4 == 0), tested=range(1, 61, 4))
    assert shifted.tested.startswith("On 15 test rows") and "test rows" in shifted.checks[0].words


def test_a_useless_fit_with_fixed_settings_offers_to_free_them():
    assert outcome(np.random.default_rng(0).normal(size=60)).checks[0].remedy == "auto"


def test_why_loses_no_reason_even_without_a_record():
    result = fitted_project(dataset := gappy_dataset(40)).result
    fit, plan = result.fit, result.fit.model.plan
    unrecorded = replace(fit, model=replace(fit.model, plan=replace(plan, record=type(plan.record)())))
    for each in (result, replace(result, fit=unrecorded)):
        assert set(plan.reasons) <= {line for reason in reasons_of(each, dataset).values() for line in reason.evidence}
