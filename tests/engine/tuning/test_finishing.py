import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.storage.report.methods import methods_blocks
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import finishing, thresholds
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.storage.made import fitted_project
from tests.engine.tuning.made import miss, noisy


@pytest.fixture
def solver_that_fails_at_large_cost(monkeypatch):
    def fit_or_refuse(samples, plan, start, progress):
        if plan.C > 1:
            raise Refusal("No solution passed the optimality check.")
        return fit_plan(samples, plan, start, progress)

    monkeypatch.setattr(finishing, "fit_plan", fit_or_refuse)


@pytest.mark.usefixtures("solver_that_fails_at_large_cost")
def test_a_chosen_cost_gives_way_and_a_given_one_does_not():
    fit = auto_fit(noisy(), Settings())
    assert fit.model.plan.C <= 1
    assert "C was lowered" in fit.notes[0]
    assert miss(fit) < 0.2
    with pytest.raises(Refusal, match="optimality"):
        auto_fit(noisy(), Settings(C=5))


def rough(x):
    return np.sin(3 * x[:, 0] * x[:, 1]) + np.abs(x[:, 2] - x[:, 3]) + x[:, 4] * x[:, 0]


@pytest.fixture
def very_tall_from_1000_rows(monkeypatch):
    monkeypatch.setattr(thresholds, "MOST_ROWS_AT_FULL_RANK", 1000)


@pytest.mark.usefixtures("very_tall_from_1000_rows")
def test_every_row_of_a_very_tall_table_counts_and_the_fit_says_how(tmp_path):
    samples = noisy(rough, 20_000, 5, sigma=0.3)
    table = Table.of_numbers(dict(zip("abcdey", (*samples.x.T, samples.y), strict=True)))
    project = fitted_project(Dataset(table, Roles("y", tuple("abcde"))))
    fit = project.result.fit
    assert len(fit.samples) == 20_000
    assert "All 20,000 rows are fitted by a reduced set" in fit.notes[0]
    assert miss(fit, rough) < miss(auto_fit(samples.take(np.arange(1000)), Settings()), rough)
    assert fit.fitted == pytest.approx(fit.model.predict(samples.x), abs=1e-6)
    assert "reduced set of centres" in methods_blocks(project.result)[0].text
    save_project(project, tmp_path / "tall.svrlab")
    opened = open_project(tmp_path / "tall.svrlab").result.fit
    assert opened.model.plan.exact_rows == 1000
    assert np.array_equal(opened.model.predict(samples.x[:50]), fit.model.predict(samples.x[:50]))


@pytest.mark.usefixtures("very_tall_from_1000_rows")
def test_a_kernel_that_is_given_or_cheap_is_solved_exactly():
    given = auto_fit(noisy(rough, 1500, 5), Settings(kernel="laplacian"))
    cheap = auto_fit(noisy(lambda x: x[:, 0], 1500), Settings())
    assert [(len(fit.samples), "reduced" in fit.solver) for fit in (given, cheap)] == [(1500, False)] * 2


@pytest.mark.usefixtures("very_tall_from_1000_rows")
def test_a_formulation_without_a_reduced_form_is_sampled_and_says_so():
    fit = auto_fit(noisy(rough, 1500, 5), Settings(nu=0.5))
    assert len(fit.samples) == 1000
    assert "1,000 of the 1,500 rows" in fit.notes[0]
