"""Tables as sums of terms, and categories as single inputs."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.parts import parts_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import adjusted_plan, auto_fit
from svr_lab.engine.validation.intervals import interval
from tests.engine.tuning.made import miss, noisy, validated


def sites(levels, rows, seed=0):
    """A sine and an offset for each site: the samples, and the offsets."""
    rng = np.random.default_rng(seed)
    offsets, x, site = rng.normal(size=levels), rng.uniform(-3, 3, rows), rng.integers(levels, size=rows)
    samples = Samples.of_arrays(np.column_stack([x, site]), np.sin(x) + offsets[site] + 0.2 * rng.normal(size=rows))
    named = Heading("site", "category", levels=tuple(f"S{level}" for level in range(levels)))
    return replace(samples, inputs=(Heading("x"), named)), offsets


def kinds(fit):
    return {(part.kind, *part.inputs) for part in parts_of(fit.model)}


def additive(x):
    return np.sin(3 * x[:, 0]) + np.abs(x[:, 1]) + np.cos(4 * x[:, 2]) + x[:, 3] + np.tanh(4 * x[:, 4])


def test_fifty_sites_are_one_input_and_a_new_one_gets_the_mean():
    samples, offsets = sites(50, 2000)
    result = validated(samples)
    assert result.validation.rmse < 0.215
    assert "The largest effect is that of “site”." in result.fit.model.plan.reasons
    rows = np.array([[1.0, 7], [1.0, -1]])
    assert result.fit.model.predict(rows) == pytest.approx(np.sin(1) + np.array([offsets[7], offsets.mean()]), abs=0.1)
    lower, upper = interval(result, rows, 0.95)
    assert (upper - lower) / 2 == pytest.approx([1.96 * 0.2, 1.96 * np.hypot(0.2, offsets.std())], rel=0.3)


def test_rare_levels_shrink_and_cost_no_features():
    samples, offsets = sites(400, 1200)
    samples = replace(samples, y=samples.y + np.random.default_rng(1).normal(size=len(samples)))
    model, counts = auto_fit(samples, Settings()).model, np.bincount(samples.x[:, 1].astype(int), minlength=400)
    assert len(model.plan.features) == 2
    found = model.predict(np.column_stack([np.zeros(400), np.arange(400)]))
    # With one row, and as much noise as there is spread between sites, half of the offset should be believed.
    assert np.polyfit(offsets[counts == 1], found[counts == 1], 1)[0] == pytest.approx(0.5, abs=0.2)


def test_categories_alone_are_fitted_with_what_they_do_together():
    rng = np.random.default_rng(0)
    cells, x = rng.normal(size=(4, 3)), np.column_stack([rng.integers(4, size=240), rng.integers(3, size=240)])
    samples = Samples.of_arrays(x, cells[*x.T] + 0.1 * rng.normal(size=240))
    inputs = Heading("a", "category", levels=tuple("pqrs")), Heading("b", "category", levels=tuple("uvw"))
    predicted = auto_fit(replace(samples, inputs=inputs), Settings()).model.predict(samples.x)
    assert np.abs(predicted - cells[*x.T]).max() < 0.08


@pytest.mark.parametrize("seed", range(2))
def test_separate_effects_are_found_and_add_up(seed):
    fit = auto_fit(noisy(additive, rows=200, columns=7, seed=seed), Settings())
    assert miss(fit, additive) < 0.1
    model, scaled = fit.model, fit.model.scaled(fit.samples.x)
    values = {part: part.values(model, scaled) for part in parts_of(model)}
    assert sum(values.values()) + model.function.offset == pytest.approx(model.function(scaled), abs=1e-8)
    own = sum(each for part, each in values.items() if part.inputs == (2,))
    assert np.corrcoef(own, np.cos(4 * fit.samples.x[:, 2]))[0, 1] > 0.98


def test_a_smooth_surface_and_a_plane_stay_one_kernel():
    for function in (lambda x: np.sin(3 * x).prod(axis=1), lambda x: x @ [1.0, -2.0]):
        assert len(auto_fit(noisy(function, rows=300, columns=2, sigma=0.02), Settings()).model.plan.kernel.terms) == 1


def test_terms_can_be_added_and_removed():
    samples = noisy(lambda x: np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2, columns=3)

    def found(*terms):
        return kinds(auto_fit(samples, Settings(terms=terms)))

    assert not [each for each in found(("joint", "", False)) if each[0] == "joint"]
    assert {("line", 0), ("line", 1), ("line", 2), ("effect", 0)} <= found(("line", "", True), ("effect", "x1", True))
    assert ("effect", 2) not in found(("effect", "x3", False))
    curved = [("joint", "", False), *(("effect", name, False) for name in ("x1", "x2", "x3"))]
    assert {kind for kind, _ in found(*curved)} == {"line"}
    with pytest.raises(Refusal, match="nothing left"):
        found(*curved, ("line", "", False))


def test_a_curve_takes_a_line_beside_its_kernel():
    assert kinds(auto_fit(noisy(), Settings(terms=(("line", "", True),)))) == {("line", 0), ("effect", 0)}


def test_a_given_kernel_replaces_a_sum_over_codes_by_one_over_levels():
    samples, _ = sites(6, 200)
    fit, settings = auto_fit(samples, Settings()), Settings(kernel="rbf")
    plan = adjusted_plan(fit, settings)
    assert (plan.kernel.name, len(plan.features)) == ("rbf", 7)
    assert fit_plan(samples, plan).rmse < 0.3
    assert fit_plan(samples, adjusted_plan(auto_fit(samples, settings), Settings())).rmse < 0.3


def test_more_rows_sharpen_a_step_on_either_side_of_the_limit_on_rows():
    def step(x):
        return 1.0 * (x[:, 0] > 0.2)

    fine = np.linspace(-1, 1, 20_001)[:, None]
    short, *tall = (miss(auto_fit(noisy(step, rows), Settings()), step, fine) for rows in (1000, 100_000, 100_001))
    assert max(tall) < 0.7 * short
