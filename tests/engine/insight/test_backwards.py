"""Standard curves read backwards: unknowns, their replicates, and what is flagged."""

import numpy as np
import pytest

from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.backwards import solve_table
from svr_lab.engine.insight.calibration import is_calibration, read_backwards
from svr_lab.engine.validation.intervals import interval
from tests.benchmarks.calibration import assay_coverage, specimen_coverage
from tests.benchmarks.standard_curves import FAMILIES, Assay

LEVELS = np.repeat([0, 0.5, 1, 2, 5, 10, 20, 50], 3)


def saturating(seed):
    return LEVELS / (2 + LEVELS) + np.random.default_rng(seed).normal(0, 0.01, len(LEVELS))


@pytest.fixture(scope="module")
def rising(fitted):
    return fitted(LEVELS, saturating(0), validated=True)


@pytest.fixture(scope="module")
def falling(fitted):
    return fitted(LEVELS, 1 - saturating(0), validated=True)


def solved(result, text, average=True):
    return solve_table(result, read_text(text), 0.95, average=average)


def cells(column):
    return [cell_text(column, row) for row in range(len(column.values))]


@pytest.mark.parametrize("seed", range(5))
def test_a_saturating_curve_gives_one_value(fitted, seed):
    result = fitted(LEVELS, saturating(seed))
    (reading,) = read_backwards(result, np.array([0.75]))
    assert reading.x == pytest.approx(6, rel=0.12)
    assert len(read_backwards(result, np.linspace(-0.2, 1.2, 200))) == 200


@pytest.mark.parametrize("name", ["rising", "falling"])
def test_no_value_or_limit_is_negative_and_none_shrinks_to_nothing(request, name):
    readings = read_backwards(request.getfixturevalue(name), np.linspace(-0.3, 1.3, 400), 0.95)
    x, lower, upper = np.array([(each.x, each.lower, each.upper) for each in readings]).T
    assert np.nanmin(x) == lower.min() == 0
    assert (upper > lower).all()
    assert not ((x < lower) | (x > upper)).any()


def test_nothing_is_negative_on_a_curve_that_turns(fitted):
    x = np.repeat(np.linspace(0, 6, 13), 2)
    peak = fitted(x, x * np.exp(1 - x) + np.random.default_rng(0).normal(0, 0.02, len(x)), validated=True)
    assert not is_calibration(peak.fit)
    readings = read_backwards(peak, np.linspace(-0.1, 0.5, 61), 0.95)
    assert np.nanmin([(each.x, each.lower, each.upper) for each in readings]) == 0


@pytest.mark.parametrize("background", [0, 0.05])
def test_the_search_is_as_precise_at_the_bottom_of_six_decades_as_at_the_top(fitted, background):
    x = np.repeat(np.geomspace(1e-3, 1e3, 10), 2)
    result = fitted(x, (background + 200 * x) * np.random.default_rng(0).normal(1, 0.03, len(x)), validated=True)
    true = np.geomspace(1e-3, 1e3, 23)
    measured = result.fit.model.predict(true[:, None])
    readings = read_backwards(result, measured, 0.95)
    assert [each.x for each in readings] == pytest.approx(true, rel=1e-7)
    assert not any(each.extrapolated for each in readings[1:-1])
    at_upper = interval(result, np.array([[each.upper] for each in readings]), 0.95)[0]
    assert at_upper == pytest.approx(measured, rel=1e-5)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_intervals_hold_unknowns_read_once_or_in_triplicate():
    held = np.mean([assay_coverage(Assay(family, 0)) for family in FAMILIES[::3]], axis=0)
    assert ((held > 0.88) & (held < 0.99)).all(), held


def test_replicates_do_not_average_away_a_specimens_own_error():
    once, thrice, forwards = np.mean([specimen_coverage(seed) for seed in range(12)], axis=0)
    assert once == pytest.approx(forwards, abs=0.02)
    assert thrice == pytest.approx(once, abs=0.02)


def test_replicates_are_averaged_and_get_a_narrower_interval(rising):
    found = solved(rising, "Well,Sample ID,y\nA1,a,0.49\nA2,b,0.5\nA3,a,0.51\nA4,a,0.5\nA5,a,\n")
    mean, counts, scatter = (column.values for column in found.given)
    assert (mean, counts, scatter) == (
        pytest.approx([0.5, 0.5]),
        pytest.approx([3, 1]),
        pytest.approx([0.01, np.nan], nan_ok=True),
    )
    assert [cells(column) for column in found.others] == [["A1, A3, A4 and A5", "A2"], ["a", "b"]]
    three, one = found.readings
    assert one.lower < three.lower < three.x < three.upper < one.upper


@pytest.mark.parametrize(
    "text",
    [
        "y\n0.5\n0.5\n0.5\n",
        "type,y\nserum,0.5\nserum,0.5\nurine,0.5\n",
        "day,y\n1,0.5\n1,0.5\n2,0.5\n",
        "plate id,y\np,0.5\np,0.5\nq,0.5\n",
        "sample type,y\np,0.5\np,0.5\nq,0.5\n",
        "sample,y\nUnknown,0.5\nUnknown,0.5\nQC,0.5\n",
        "sample,y\nserum,0.2\nserum,0.7\nurine,0.5\n",
        "sample,dilution,y\na,1,0.5\na,2,0.5\na,4,0.5\n",
        "sample,day,y\na,1,0.5\na,2,0.5\na,3,0.5\n",
        "name,patient,y\nserum,p,0.5\nserum,q,0.5\nserum,r,0.5\n",
        "sample,y\n,0.5\n,0.5\na,0.5\n",
    ],
)
def test_different_samples_are_never_averaged_unasked(rising, text):
    found = solved(rising, text)
    assert (len(found.readings), found.named_by) == (3, "")


def test_averaging_can_be_switched_off_or_given_a_column(rising):
    text = "sample,lot,y\na,k,0.2\na,k,0.2\nb,k,0.7\n"
    assert [len(solved(rising, text, average).readings) for average in (True, False, "lot")] == [2, 3, 1]
    assert "scatter far more" in solved(rising, text, "lot").readings[0].note
    for average, cause in (("batch", "no column named “batch”"), ("y", "holds the readings")):
        with pytest.raises(Refusal, match=cause):
            solved(rising, text, average)


def test_a_limit_gives_a_bound_and_no_value(rising, falling):
    below, above, plain = solved(rising, "y\n<0.5\n>0.5\n0.5\n").readings
    assert np.isnan([below.x, above.x]).all()
    assert (below.lower, below.upper, above.lower, above.upper) == pytest.approx((0, plain.upper, plain.lower, np.inf))
    assert "at most" in below.note
    assert "at least" in solved(falling, "y\n<0.5\n0.4\n").readings[0].note


def test_a_mean_that_takes_in_a_limit_is_a_limit(rising):
    found = solved(rising, "sample,y\na,<0.25\na,0.265625\nb,<0.5\nb,>0.5\n")
    assert cells(found.given[0]) == ["<0.2578125", ""]
    assert np.isnan([reading.x for reading in found.readings]).all()


def test_what_lies_outside_the_standards_or_below_a_limit_is_flagged(rising, fitted):
    limits, curve = solved(rising, "y\n0.5\n0.5\n").limits, rising.fit.model.predict
    x = np.array([limits.detection / 2, (limits.detection + limits.quantification) / 2, 2, 60])
    notes = [each.note for each in solved(rising, "y\n" + "\n".join(map(str, curve(x[:, None])))).readings]
    assert [note[:13] for note in notes] == ["Below the LOD", "Below the LOQ", "", "Extrapolation"]
    assert "above the highest standard (50)" in notes[3]
    x = np.repeat(np.arange(2.0, 10), 2)
    line = fitted(x, 3 * x + np.random.default_rng(0).normal(0, 0.02, len(x)), validated=True)
    assert "below the lowest standard (2)" in solved(line, "y\n4\n9\n").readings[0].note
