"""Columns that would give the target away, lose rows, or be a poor target."""

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import ReadOptions, read_text
from svr_lab.engine.data.roles import Roles, describe_roles, guess_roles
from svr_lab.engine.data.stacking import stacked_dataset
from svr_lab.engine.errors import Refusal

SIZE = 60
RNG = np.random.default_rng(0)
A, B, NOISE = RNG.normal(size=(3, SIZE)).round(3)
ORDER = np.argsort(A + B + NOISE)
A, B, Y = A[ORDER], B[ORDER], (20 + A + B + NOISE)[ORDER].round(3)
COUNT = np.arange(1, SIZE + 1)


def text_of(columns):
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Sample", COUNT, "row labels"),
        ("Vial", COUNT, "a count in the order of the target"),
        ("Vial", COUNT[::-1], "a count in the order of the target"),
        ("id", RNG.permutation(COUNT), "row labels"),
        ("PatientID", RNG.integers(10**6, size=SIZE), "row labels"),
        ("name", [f"S{max(number, 2)}" for number in COUNT], "a different text in most rows"),
        ("seen", ["", "cloudy", "", "redone"] * (SIZE // 4), "text that many rows lack"),
        ("y_err", np.abs(NOISE), "the uncertainty of y"),
    ],
)
@pytest.mark.parametrize("last", [False, True])
def test_a_column_that_is_no_input_is_passed_over_with_the_reason(name, cells, reason, last):
    own = {"a": A, "b": B, "y": Y}
    table = read_text(text_of(own | {name: cells} if last else {"a": A, name: cells} | own))
    roles = guess_roles(table)
    assert roles == Roles("y", ("a", "b"))
    assert f"Passed over: {name} ({reason})." in describe_roles(table, roles)


@pytest.mark.parametrize(
    ("name", "cells"), [("fahrenheit", (1.8 * Y + 32).round(1)), ("psi", 145.038 * Y), ("y (in)", (Y / 25.4).round(3))]
)
def test_the_target_in_another_unit(name, cells):
    table = read_text(text_of({"a": A, "b": B, "y": Y, name: cells}))
    assert guess_roles(table) == Roles("y", ("a", "b"))
    assert f"{name} (y in another unit)" in describe_roles(table, guess_roles(table))
    assert guess_roles(table, target=name).inputs == ("a", "b")


@pytest.mark.parametrize(
    "columns",
    [
        {"a": A, "b": B, "y": 2 * A + 1},
        {"b": B, "dose": COUNT / 4, "y": COUNT / 2},
        {"b": B, "a": A, "y": (2 * A + 0.01 * NOISE).round(4)},
        {"day": COUNT, "b": B, "y": Y},
        {"x1": A, "x2": B, "x3": NOISE},
        {"time": COUNT, "b": B, "failed": (COUNT > 40).astype(int)},
        {"time": COUNT, "b": B, "pressure": (1000 + np.cumsum(NOISE)).round(1)},
        {"age": COUNT, "b": B, "reaction time": np.abs(NOISE)},
    ],
)
def test_true_inputs_and_targets_stay(columns):
    *inputs, target = columns
    assert guess_roles(read_text(text_of(columns))) == Roles(target, tuple(inputs))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Segment", 1 + COUNT // 40, "a setting or a state"),
        ("Purge 2 (ml/min)", 50 + NOISE, "a setting or a state"),
        ("Stufe", 1 + COUNT // 25, "a counter"),
        ("Bath (K)", (298 + NOISE / 100).round(3), "nearly constant"),
        ("Step time (s)", 1.5 * COUNT, "a clock"),
    ],
)
def test_a_last_column_that_is_no_measurement_is_not_the_target(name, cells, reason):
    table = read_text(text_of({"T (°C)": 30 + 2.5 * COUNT, "mass": 10 + A, name: cells}))
    roles = guess_roles(table)
    assert roles.target == "mass"
    assert f"Not the target: {name} ({reason})." in describe_roles(table, roles)


def replicates(names):
    scatter = np.random.default_rng(1).normal(0, 0.05, (len(names), 8))
    return {"conc": 2 ** np.arange(8), **dict(zip(names, (np.arange(8) / 4 + scatter).round(3), strict=True))}


@pytest.mark.parametrize(
    ("names", "stacked"),
    [
        (["OD 1", "OD 2", "OD 3"], "OD"),
        (["y1", "y2"], "y"),
        (["Mass_rep1 (g)", "Mass_rep2 (g)"], "Mass (g)"),
        (["Well A", "Well B", "Well C"], "Well"),
    ],
)
def test_replicates_are_noticed_never_predict_each_other_and_can_be_stacked(names, stacked):
    columns = replicates(names)
    table = read_text(text_of(columns))
    assert "look like replicates" in table.notes[0]
    assert guess_roles(table) == Roles(names[-1], ("conc",))
    table = read_text(text_of(columns), ReadOptions(stack=True))
    assert table.names == ("conc", stacked)
    np.testing.assert_array_equal(table.column(stacked).values.reshape(8, -1).T, [columns[name] for name in names])
    np.testing.assert_array_equal(table.column("conc").values, np.repeat(columns["conc"], len(names)))


def test_the_mean_of_replicates_is_neither_predicted_from_them_nor_stacked():
    columns = replicates(["OD 1", "OD 2"])
    text = text_of(columns | {"Mean": (columns["OD 1"] + columns["OD 2"]) / 2, "SD": np.abs(A[:8])})
    assert guess_roles(read_text(text)) == Roles("Mean", ("conc",))
    assert read_text(text, ReadOptions(stack=True)).names == ("conc", "OD")


def test_stacking_keeps_limits_and_rows_left_out():
    table = read_text("conc,OD,OD\n1,<0.1,0.12\n2,0.52,0.49\n3,1.01,0.97\n4,1.98,>2\n")
    stacked = stacked_dataset(Dataset(table, guess_roles(table), frozenset({2})))
    assert stacked.table.column("OD").censoring.tolist() == [-1, 0, 0, 0, 0, 0, 0, 1]
    assert (stacked.roles, stacked.left_out) == (Roles("OD", ("conc",)), {3, 4})


def test_stacking_without_replicates_is_refused():
    with pytest.raises(Refusal, match="no replicates to stack"):
        read_text("x,y\n1,2\n3,4\n", ReadOptions(stack=True))


def test_the_names_of_standards_are_no_input_before_or_after_stacking():
    columns = {"Sample": [f"Std {n}" for n in range(8)], **replicates(["OD 1", "OD 2"]), "Notes": [""] * 8}
    for stack in (False, True):
        assert guess_roles(read_text(text_of(columns), ReadOptions(stack=stack))).inputs == ("conc",)
