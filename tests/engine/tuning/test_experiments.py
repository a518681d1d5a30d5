"""Data as experiments make it: standards, replicates, runs, limits and absurd values."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight import summary
from svr_lab.engine.svr.settings import UNBOUNDED, Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.intervals import interval
from tests.benchmarks import designs
from tests.benchmarks.standard_curves import Assay, Family, turns_back
from tests.engine.tuning.made import fitted, inputs, miss, noisy, validated, wave

SEEDS = pytest.mark.parametrize("seed", range(4))


def at(fit, *x):
    return fit.model.predict(np.array(x, float)[:, None])


def words(fit):
    return " ".join(" ".join((*fit.model.plan.reasons, *fit.notes)).split())


@SEEDS
def test_saturating_standards_only_rise(seed):
    x = np.repeat([0, 0.5, 1, 2, 5, 10, 20, 50], 3)
    fit = fitted(x, x / (2 + x) + 0.01 * np.random.default_rng(seed).normal(size=len(x)))
    assert turns_back(at(fit, *np.linspace(0, 50, 2000))) < 1e-6
    assert at(fit, 35, 6) == pytest.approx([35 / 37, 0.75], abs=0.015)
    assert "24 rows of 8 specimens" in words(fit)
    assert "may only rise" in words(fit)


@SEEDS
def test_an_immunoassay_in_duplicate_rises_and_has_intervals(seed):
    def optical_density(x):
        return 2.4 / (1 + (4.5 / x) ** 0.95)

    x, between = np.repeat(12.5 / 2.0 ** np.arange(8), 2), np.geomspace(0.1, 12.5, 100)[:, None]
    result = validated(Samples.of_arrays(x, optical_density(x) + 0.015 * np.random.default_rng(seed).normal(size=16)))
    lower, upper = interval(result, between, 0.95)
    assert (np.diff(result.fit.model.predict(between)) > 0).all()
    assert ((lower < optical_density(between[:, 0])) & (optical_density(between[:, 0]) < upper)).all()
    assert np.median(upper - lower) < 0.15


@pytest.mark.parametrize(
    ("design", "kind", "count"),
    [
        (designs.standards, "replicates", 8),
        (designs.no_signal, "replicates", 30),
        (designs.scans, "scans", 20),
        (designs.runs, "runs", 5),
    ],
    ids=["standards", "no signal", "scans", "runs"],
)
def test_the_validated_error_is_that_of_a_new_specimen(design, kind, count):
    specimens = auto_fit(design(np.random.default_rng(0))[0], Settings()).samples.specimens
    assert (specimens.kind, len(specimens)) == (kind, count)
    # Few specimens and few seeds leave this much to chance. The benchmark has the close figures.
    ratio, covered, _ = designs.measure(design, range(5))
    assert 0.7 < ratio < 1.5
    assert covered > 0.85


def test_runs_are_found_in_any_order():
    samples = designs.runs(np.random.default_rng(0))[0]
    samples = samples.take(np.random.default_rng(0).permutation(len(samples)))
    specimens = auto_fit(samples, Settings()).samples.specimens
    assert specimens.kind == "runs"
    assert len(set(zip(specimens.labels, samples.x[:, 0], strict=True))) == len(specimens) == 5


def test_two_levels_give_a_line():
    fit = fitted([0, 0, 0, 5, 5, 5], [0.1, 0.12, 0.08, 1.1, 1.05, 1.15])
    assert at(fit, 2.5, 7.5) == pytest.approx([0.6, 1.6], abs=0.02)


def test_a_direction_that_the_data_contradict_is_said_to_be_so():
    samples = noisy(lambda x: x[:, 0], 40)
    assert "goes the other way" in words(auto_fit(samples, Settings(monotone=(("", "down"),))))
    assert "goes the other way" not in words(auto_fit(samples, Settings(monotone=(("", "up"),))))


def test_among_limits_the_interval_reaches_the_limit():
    x = np.linspace(0, 10, 14)
    y = 8 * np.exp(-0.55 * x) + 0.1 * np.random.default_rng(0).normal(size=14)
    result = validated(replace(Samples.of_arrays(x, np.maximum(y, 0.5)), censoring=-(y < 0.5).astype(np.int64)))
    lower, upper = interval(result, np.array([[7.35], [9.0]]), 0.95)
    assert (lower < [0.14, 0.05]).all()
    assert (upper >= 0.5).all()


def test_replicates_without_a_signal_are_said_to_have_none():
    result = validated(designs.no_signal(np.random.default_rng(0))[0])
    assert result.validation.r2 < 0.1
    assert "hardly better than its mean" in " ".join(summary.notes(result))
    assert validated(replace(result.fit.samples, specimens=None), Settings(specimens="rows")).validation.r2 > 0.9


def test_the_scatter_between_and_within_specimens_is_measured():
    noise = auto_fit(designs.standards(np.random.default_rng(0), count=60)[0], Settings()).model.plan.noise
    assert (noise.between, noise.within) == pytest.approx((0.5, 0.05), rel=0.25)


def test_the_outermost_standards_are_never_held_out():
    result = validated(designs.standards(np.random.default_rng(0))[0])
    assert np.array_equal(np.isnan(result.validation.held_out), np.isin(result.fit.samples.x[:, 0], (1, 8)))


def test_groups_are_held_out_in_the_tuning_too():
    """The second input names the group, whose own offset a new group won't share."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(14.0), 15)
    x = np.column_stack([rng.uniform(-1, 1, len(groups)), rng.uniform(-1, 1, 14)[groups.astype(int)]])
    samples = Samples.of_arrays(x, wave(x) + rng.normal(size=14)[groups.astype(int)] + 0.05 * rng.normal(size=len(x)))
    by_group = auto_fit(replace(samples, groups=groups), Settings())
    assert miss(by_group) < miss(auto_fit(samples, Settings(specimens="rows"))) / 1.5
    assert by_group.model.plan.noise.between == pytest.approx(1, rel=0.4)


@SEEDS
def test_a_dilution_series_is_right_at_every_level(seed):
    levels = np.geomspace(0.1, 3000, 10)
    x = np.repeat(levels, 2)
    fit = fitted(x, (5 + 200 * x) * (1 + 0.03 * np.random.default_rng(seed).normal(size=len(x))))
    assert at(fit, *levels) == pytest.approx(5 + 200 * levels, rel=0.06)


@pytest.mark.parametrize("rows", [6, 8, 10])
@pytest.mark.parametrize("curve", [lambda x: x / (0.3 + x), lambda x: np.exp(-2 * x), np.square])
def test_one_gross_outlier_on_a_short_curve_is_resisted(curve, rows):
    x = np.linspace(0, 1, rows)
    y = curve(x) + 0.01 * np.random.default_rng(rows).normal(size=rows)
    y[rows // 2] += 1
    fit = fitted(x, y)
    assert fit.fitted == pytest.approx(curve(x), abs=0.1)
    assert f"Row {rows // 2 + 1} lies far" in words(fit)


@pytest.mark.parametrize("x", [np.linspace(0, 2 * np.pi, 7), np.arange(7.0), np.linspace(0, 5, 7)])
def test_seven_points_of_a_sine_are_followed(x):
    assert miss(fitted(x, np.sin(x)), lambda x: np.sin(x[:, 0]), np.linspace(0, x[-1], 50)[:, None]) < 0.08


@SEEDS
@pytest.mark.parametrize("curve", ["peak", "hook"])
def test_a_true_turn_is_found(curve, seed):
    assay = Assay(Family(curve, True, False), seed)
    assert turns_back(fitted(assay.x, assay.y).model.predict(assay.between[:, None])) > 0.1


@pytest.mark.parametrize("rows", [60, 400, 3000])
def test_a_monotone_truth_with_plateaus_never_turns_back(rows):
    fit = auto_fit(noisy(lambda x: np.tanh(10 * x[:, 0]), rows), Settings())
    assert turns_back(at(fit, *np.linspace(-1, 1, 5000))) < 1e-5
    free = auto_fit(fit.samples, Settings(monotone=(("", "no"),)))
    assert turns_back(at(free, *np.linspace(-1, 1, 5000))) > 1e-3


def test_a_direction_can_be_asked_for_along_one_input_of_several():
    fit = auto_fit(noisy(lambda x: np.tanh(8 * x[:, 0]) + x[:, 1] ** 2, 200, 2), Settings(monotone=(("x1", "up"),)))
    grid = np.stack(np.meshgrid(*[np.linspace(-0.95, 0.95, 60)] * 2, indexing="ij"), axis=-1)
    surface = fit.model.predict(grid.reshape(-1, 2)).reshape(60, 60)
    assert np.diff(surface, axis=0).min() > -1e-3
    assert surface[30, 0] > surface[30, 30] + 0.5


@pytest.mark.parametrize("seed", range(2))
def test_a_narrow_peak_in_a_tall_table_is_fitted(seed):
    def truth(x):
        return np.sin(x) + 2 * np.exp(-(((x - 6) / 0.004) ** 2))

    x = np.linspace(0, 10, 20_000)
    fit = fitted(x, truth(x) + 0.1 * np.random.default_rng(seed).normal(size=len(x)))
    assert at(fit, 6, 5.9, 2) == pytest.approx(truth(np.array([6, 5.9, 2])), abs=0.2)


@pytest.mark.parametrize("rows", [12, 100, 800])
def test_an_overload_code_is_as_harmless_as_9999(rows):
    def with_code(code):
        samples = noisy(lambda x: x[:, 0] ** 2, rows, sigma=0.03)
        samples.y[7] = code
        return auto_fit(samples, Settings())

    overloaded = with_code(9.9e37)
    assert overloaded.fitted == pytest.approx(with_code(9999).fitted, abs=3e-3)
    assert overloaded.violation < 3e-3
    assert miss(overloaded, lambda x: x[:, 0] ** 2) < 0.06


def test_an_overload_code_is_harmless_with_every_setting_given():
    samples = noisy(rows=100)
    samples.y[7] = 9.9e37
    assert miss(auto_fit(samples, Settings(kernel="rbf", gamma=2, C=1, epsilon=0.05, scale=False))) < 0.08


def test_pass_or_fail_on_two_switches_gets_its_true_error():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, (500, 2)).astype(float)
    chance = 0.2 + 0.35 * x[:, 0] + 0.25 * x[:, 1]
    found = validated(Samples.of_arrays(x, (rng.random(500) < chance).astype(float))).validation
    assert found.rmse == pytest.approx(np.sqrt(np.mean(chance * (1 - chance))), rel=0.05)
    assert found.notes == ()


@SEEDS
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, x: rng.random(len(x)) < 0.03 + 0.04 * x,
        lambda rng, x: np.round(2 * x + 0.3 * rng.normal(size=len(x))),
        lambda rng, x: (rng.random(len(x)) < 0.15) * rng.gamma(2, 1 + x),
    ],
    ids=["rare", "rounded", "mostly zero"],
)
def test_targets_that_tie_are_not_called_serially_correlated(draw, seed):
    x = np.linspace(0, 1, 300)
    assert validated(Samples.of_arrays(x, draw(np.random.default_rng(seed), x) * 1.0)).validation.block_rmse is None


@SEEDS
@pytest.mark.parametrize("side", [-1, 1])
def test_readings_beyond_a_limit_count_as_one_sided(seed, side):
    x = np.linspace(0, 12, 60)
    y = 10 * np.exp(-x / 2) + 0.15 * np.random.default_rng(seed).normal(size=60)
    samples = replace(Samples.of_arrays(x, -side * np.maximum(y, 0.5)), censoring=side * (y < 0.5).astype(np.int64))
    fit = auto_fit(samples, Settings())
    assert -side * at(fit, 2, 8.5) == pytest.approx(10 * np.exp(-np.array([2, 8.5]) / 2), abs=0.45)
    assert (-side * at(fit, *np.linspace(7, 12, 20)) < 0.5).all()
    assert (side * fit.beta[y < 0.5] >= 0).all()
    assert f"{(y < 0.5).sum()} readings count as at {'most' if side < 0 else 'least'}" in words(fit)


def test_satisfied_limits_do_not_flatter_the_validation():
    samples = noisy(lambda x: x[:, 0], 200)
    limited = replace(samples, y=np.maximum(samples.y, 0), censoring=-(samples.y < 0).astype(np.int64))
    assert validated(limited).validation.rmse == pytest.approx(0.1, rel=0.2)


def test_counts_are_never_negative_unless_that_is_allowed():
    x = inputs(200, 2)
    samples = Samples.of_arrays(x, np.random.default_rng(0).poisson(2 * np.maximum(x[:, 0], 0.01)) * 1.0)
    result, new = validated(samples), 1.3 * inputs(500, 2, seed=1)
    assert min(result.fit.model.predict(new).min(), interval(result, new, 0.95)[0].min()) == 0
    assert interval(validated(samples, Settings(range=UNBOUNDED)), new, 0.95)[0].min() < 0
    with pytest.raises(Refusal, match="outside the range"):
        auto_fit(samples, Settings(range=(10, 20)))
    assert auto_fit(samples, Settings(range=(0, 1))).fitted.max() == 1


def test_intervals_are_right_in_a_noisy_category():
    def drawn(rows, seed):
        rng = np.random.default_rng(seed)
        x = np.column_stack([rng.uniform(-1, 1, rows), rng.integers(0, 7, rows)])
        samples = Samples.of_arrays(x, wave(x) + np.where(x[:, 1] == 3, 0.4, 0.1) * rng.normal(size=rows))
        return replace(samples, inputs=(Heading("x"), Heading("site", "category", levels=tuple("abcdefg"))))

    new = drawn(7000, 99)
    bounds = [interval(validated(drawn(420, seed)), new.x, 0.95) for seed in range(5)]
    covered = np.mean([(lower <= new.y) & (new.y <= upper) for lower, upper in bounds], axis=0)
    assert 0.91 < covered[new.x[:, 1] == 3].mean() < 0.98
    assert 0.93 < covered[new.x[:, 1] != 3].mean() < 0.97


def test_every_code_of_a_tall_table_is_counted():
    samples = noisy(rows=6000)
    samples.y[::50] = -200
    assert "120 rows: 1, 51, 101" in words(auto_fit(samples, Settings()))


@pytest.mark.parametrize(("across", "up"), [(1e-308, 1), (1, 1e-308), (1, 1e308), (1e308, 1)])
def test_numbers_at_the_ends_of_the_arithmetic_are_refused(across, up):
    samples = noisy(sigma=0.01)
    with pytest.raises(Refusal, match="too extreme"):
        fitted(samples.x * across, samples.y / 2 * up)


@pytest.mark.parametrize("size", [1e-150, 1e150])
def test_numbers_within_the_arithmetic_validate(size):
    samples = noisy(rows=60)
    result = validated(Samples.of_arrays(samples.x / size, samples.y * size))
    assert result.validation.r2 > 0.9
    assert np.isfinite(interval(result, result.fit.samples.x, 0.95)).all()


def test_an_absurd_tube_is_refused():
    with pytest.raises(Refusal, match="ε must be"):
        Settings(epsilon=1e308)


def test_scales_and_growing_noise_can_be_set_by_hand():
    x = np.geomspace(1, 1000, 40)
    samples = Samples.of_arrays(x, x**0.5 * (1 + 0.05 * np.random.default_rng(0).normal(size=40)))
    law = auto_fit(samples, Settings(kernel="linear", log=("x", "y")))
    assert at(law, 1, 10_000) == pytest.approx([1, 100], rel=0.08)
    low, high = auto_fit(samples, Settings(proportional=True, slack=1)).model.tube(np.array([[4.0], [400.0]]))[::2]
    assert (high - low)[1] / (high - low)[0] == pytest.approx(10, rel=0.4)
    assert not auto_fit(samples, Settings(proportional=False)).model.plan.noise.varies
    with pytest.raises(Refusal, match="logarithmic scale"):
        auto_fit(noisy(), Settings(log=("x",)))


@pytest.mark.parametrize("levels", range(5, 13))
@pytest.mark.parametrize("factor", [2, 3.186, 10])
def test_the_crowded_end_of_a_dilution_series_is_not_one_specimen(levels, factor):
    x = np.repeat(0.03 * factor ** np.arange(levels), 3)
    y = x / (1 + x) + 0.01 * np.random.default_rng(0).normal(size=len(x))
    specimens = with_specimens(Samples.of_arrays(x, y)).specimens
    assert (specimens.kind, len(specimens)) == ("replicates", levels)
