import pytest

from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import finishing, thresholds
from svr_lab.engine.tuning.automatic import auto_fit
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


def test_a_very_tall_table_is_sampled_unless_its_kernel_is_cheap_or_given(monkeypatch):
    monkeypatch.setattr(thresholds, "MOST_ROWS_AT_FULL_RANK", 200)
    samples = noisy(rows=300, columns=3)
    fit = auto_fit(samples, Settings())
    assert len(fit.samples) == 200
    assert "200 of the 300 rows" in fit.notes[0]
    assert len(auto_fit(samples, Settings(kernel="rbf")).samples) == 300
    assert len(auto_fit(noisy(lambda x: x[:, 0], 300, 3), Settings()).samples) == 300
