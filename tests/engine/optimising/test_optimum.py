from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.derived import with_derived
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.optimising.choosing import optimise_project
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.optimising.optimum import optimise
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.result import Result
from tests.benchmarks.optimiser import FREE, dome, runs_needed


def fitted(x, y, inputs=None, target="y", **settings):
    samples = replace(Samples.of_arrays(x, y), target=Heading(target))
    given = Settings(**settings)
    return Result(auto_fit(replace(samples, inputs=inputs or samples.inputs), given), given)


def best(result, *goal, **more):
    return optimise(result, Goal(*goal, suggestions=0, **more)).rows[0]


RNG = np.random.default_rng(0)
SQUARE = RNG.random((120, 2))
NOISE = RNG.normal(0, 0.003, 120)


@pytest.fixture(scope="module")
def hill():
    return fitted(SQUARE, dome(SQUARE) + NOISE)


@pytest.mark.parametrize(
    ("conditions", "limits", "expected"),
    [
        ((), (), (0.6, 0.6)),
        ((), (Limit("x1", "", "0.3"),), (0.3, 0.6)),
        (("x1 + x2 <= 0.8",), (), (0.4, 0.4)),
        (("x1 == 2 * x2",), (), (0.72, 0.36)),
        (("x1 < 0.2 or x1 > 0.9",), (), (0.9, 0.6)),
        (("(x1 - 0.2)^2 + (x2 - 0.3)^2 < 1e-6",), (), (0.2, 0.3)),
    ],
)
def test_the_known_maximum_is_found(hill, conditions, limits, expected):
    assert best(hill, conditions=conditions, limits=limits) == pytest.approx(expected, abs=0.02)


def test_an_aim_is_hit_near_the_middle_and_one_out_of_reach_is_said_to_be(hill):
    row = best(hill, "aim", -0.1)
    assert hill.fit.model.predict(row[None])[0] == pytest.approx(-0.1, abs=2e-4)
    assert row == pytest.approx([0.376, 0.376], abs=0.1)
    assert "doesn't reach 5" in optimise(hill, Goal("aim", 5)).notes[0]


def test_suggestions_are_allowed_and_differ_from_the_best_and_each_other(hill):
    tries = optimise(hill, Goal(conditions=("x1 + x2 <= 0.8",), suggestions=5)).rows
    assert len(tries) == 6
    assert (tries.sum(axis=1) <= 0.8).all()
    assert (np.abs(tries[:, None] - tries).max(axis=2) + np.eye(6)).min() > 0.05


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (Goal(conditions=("x1 > 0.6", "x1 < 0.5")), "No inputs"),
        (Goal(limits=(Limit("x1", "0.7", "0.2"),)), "low end is above"),
        (Goal(limits=(Limit("x1", "5"),)), "the data runs from"),
        (Goal(limits=(Limit("x9", "5"),)), "the fit has only"),
        (Goal(conditions=("__import__('os')",)), "not a function"),
    ],
)
def test_what_nothing_meets_is_refused(hill, goal, words):
    with pytest.raises(Refusal, match=words):
        optimise(hill, goal)


def test_correlated_inputs_stay_together_unless_told_otherwise():
    x = SQUARE[:, :1] + [0, 0.05] * SQUARE
    result = fitted(x, x[:, 0] - x[:, 1] + NOISE / 10, kernel="linear")
    assert -0.02 < np.diff(best(result))[0] < 0.01
    assert np.diff(best(result, extrapolate=True))[0] < -0.9
    with pytest.raises(Refusal, match="unlike any fitted row"):
        best(result, conditions=("x1 - x2 > 0.5",))


def test_a_limit_beyond_the_data_is_followed_and_noted():
    found = optimise(fitted(SQUARE, SQUARE @ [1, -1] + NOISE, kernel="linear"), Goal(limits=(Limit("x1", "0", "2"),)))
    assert found.rows[0] == pytest.approx([2, 0], abs=0.1)
    assert found.remarks()[0].startswith("Extrapolation")


def test_inputs_keep_their_kind():
    rng = np.random.default_rng(1)
    x = np.column_stack([rng.integers(3, size=120), rng.integers(1, 9, 120), rng.integers(2, size=120)]).astype(float)
    inputs = (Heading("oven", "category", levels=("a", "b", "c")), Heading("coats"), Heading("primed"))
    result = fitted(x, 2.0 * (x[:, 0] == 1) - 0.2 * (x[:, 1] - 5.3) ** 2 + x[:, 2] + 10 * NOISE, inputs)
    rows = optimise(result, Goal(suggestions=4)).rows
    assert rows[0].tolist() == [1, 5, 1]
    assert np.array_equal(rows, rows.round())
    assert best(result, limits=(Limit("oven", "c", "c"),), conditions=("coats > 6.5",)).tolist() == [2, 7, 1]


def test_a_derived_input_follows_its_formula():
    table = with_derived(Table.of_numbers({"a": SQUARE[:, 0], "b": SQUARE[:, 1]}), "both", "a * b")
    x = np.column_stack([column.values for column in table.columns])
    row = best(fitted(x, dome(SQUARE) + x[:, 2] / 4 + NOISE, table.headings))
    assert row[2] == row[0] * row[1]


def test_another_target_can_be_limited_and_the_best_group_wins(hill):
    price = fitted(SQUARE, SQUARE.sum(axis=1) + NOISE, target="price")
    found = optimise_project([hill, price], "y", Goal(limits=(Limit("price", "", "0.8"),)), None, Progress())
    assert found.rows[0] == pytest.approx([0.4, 0.4], abs=0.02)
    groups = [replace(hill, name="low"), replace(fitted(SQUARE, SQUARE.sum(axis=1), kernel="linear"), name="high")]
    for limits, winner in (((), "high"), ((Limit("line", "low", "low"),), "low")):
        found = optimise_project(groups, "y", Goal(limits=limits), "line", Progress())
        assert found.predictions.inputs[0].heading.levels == (winner,)


def test_suggestions_reach_the_optimum_sooner_than_chance():
    problem = FREE["dome in 4 inputs"]
    # A random run lands within the noise of the top with the volume of that ball: π² r⁴ / 2, about 1 in 900.
    assert max(runs_needed(problem, seed, guided=True) for seed in range(2)) < 0.1 / (np.pi**2 * problem.noise**2 / 2)
