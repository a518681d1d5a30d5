from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import definitions, with_derived
from svr_lab.engine.data.edits import append_row, cell_text, set_cell_text
from svr_lab.engine.data.reading import ReadOptions, read_text
from svr_lab.engine.data.roles import Roles, guess_roles
from svr_lab.engine.data.stacking import stacked_dataset
from svr_lab.engine.data.table_work import filtered, with_column, with_work_of, without_column
from svr_lab.engine.errors import Refusal
from svr_lab.engine.validation.holdout import fitted_part

MIXES = "water,cement,site,strength\n1,4,a,30\n2,5,b,21\n3,4,a,17\n4,8,b,25\n2.5,2,a,9\n"


def texts(table, name):
    return [cell_text(table.column(name), row) for row in range(len(table))]


@pytest.fixture
def mixes():
    table = read_text(MIXES)
    dataset = with_column(Dataset(table, guess_roles(table)), "ratio", "water / cement")
    return with_column(dataset, "percent", "100 * ratio")


def test_derived_columns_follow_edits(mixes):
    table = append_row(set_cell_text(mixes.table, 2, "cement", "10"), {"water": 1, "cement": 2})
    assert texts(table, "percent") == ["25", "20", "75", "50", "125", "50"]
    assert texts(with_derived(table, "ratio", "cement"), "percent")[:2] == ["400", "1000"]
    assert definitions([table.column("percent").heading]) == ("ratio = water / cement", "percent = 100 * ratio")


def test_a_limit_stays_a_limit():
    table = read_text("x,c\n1,<0.5\n2,4\n3,>10\n4,2\n")
    for name, formula in {"twice": "2*c", "inverse": "1/c", "bowl": "(c - 0.4)^2", "high": "c > 1"}.items():
        table = with_derived(table, name, formula)
    assert texts(table, "twice") == ["<1", "8", ">20", "4"]
    assert texts(table, "inverse") == [">2", "0.25", "<0.1", "0.5"]
    assert texts(table, "bowl")[0] == ""
    assert texts(table, "high") == ["0", "1", "1", "1"]


def test_a_new_file_gets_the_formulas(mixes):
    table = with_derived(mixes.table, "kind", "if(water < 2, site, 'wet')")
    known = (table.column("percent").heading, table.column("kind").heading)
    new = read_text("site,cement,water,percent\nc,2,1,7\nb,1,3,7\na,,1,7\n", ReadOptions(known=known))
    assert texts(new, "percent") == ["50", "300", ""]
    assert texts(new, "kind") == ["c", "wet", "a"]
    assert new.column("kind").heading.levels == ("a", "b", "wet", "c")
    assert texts(read_text("percent,kind\n7,wet\n8,a\n", ReadOptions(known=known)), "percent") == ["7", "8"]


def test_nothing_that_gives_the_target_away_is_guessed_as_an_input(mixes):
    table = with_derived(with_derived(mixes.table, "ln", "log(strength)"), "each", "strength / cement")
    assert guess_roles(table) == Roles("strength", ("water", "cement", "site", "ratio", "percent"))
    assert guess_roles(table, "ln").inputs == ("water", "cement", "site", "ratio", "percent")
    assert guess_roles(table, "ratio").inputs == ("site", "strength", "ln")
    assert "ln" not in with_column(mixes, "ln", "log(strength)").roles.inputs
    with pytest.raises(Refusal, match="“each” is worked out from the target"):
        Dataset(table, Roles("strength", ("water", "each"))).samples()
    assert "part of the score is due to the formula" in Dataset(table, Roles("each", ("cement",))).samples().notes[-1]


def test_a_filter_follows_edits_and_loses_nothing(mixes):
    dataset = filtered(mixes, "ratio < 0.6")
    assert dataset.samples().rows.tolist() == [1, 2, 4]
    assert replace(dataset, table=set_cell_text(dataset.table, 3, "water", "1")).samples().rows.tolist() == [1, 2, 3, 4]
    assert len(filtered(dataset, " ").samples()) == 5
    assert "site" not in guess_roles(fitted_part(filtered(mixes, "site = a"))).inputs


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda mixes: with_column(mixes, "water", "cement"), "already"),
        (lambda mixes: with_column(mixes, " ", "cement"), "needs a name"),
        (lambda mixes: with_column(mixes, "ratio", "percent"), "not a column"),
        (lambda mixes: with_column(mixes, "z", "log(-water)"), "no value in any row"),
        (lambda mixes: set_cell_text(mixes.table, 1, "ratio", "3"), "edit its formula"),
        (lambda mixes: without_column(mixes, "ratio"), "“percent” is worked out from"),
        (lambda mixes: without_column(filtered(mixes, "percent > 1"), "percent"), "The filter uses"),
        (lambda mixes: without_column(replace(mixes, roles=Roles("percent", ("site",))), "percent"), "fit's target"),
    ],
)
def test_refusals(mixes, edit, cause):
    with pytest.raises(Refusal, match=cause):
        edit(mixes)


def test_reading_again_keeps_the_work(mixes):
    table = read_text(MIXES + "9,3,a,1\n")
    again = with_work_of(filtered(mixes, "percent > 100"), Dataset(table, guess_roles(table)))
    np.testing.assert_array_equal(again.samples().x[:, -1], [125, 300])


def test_stacking_keeps_what_still_holds():
    table = read_text("dose,OD 1,OD 2\n1,0.1,0.12\n2,0.2,0.21\n4,0.4,0.38\n8,0.8,0.83\n")
    dataset = with_column(with_column(Dataset(table, Roles("OD 2", ("dose",))), "half", "dose/2"), "gap", "OD 1 - dose")
    stacked = stacked_dataset(filtered(dataset, "half > 1"))
    assert (stacked.where, stacked.table.column("half").heading.formula) == ("half > 1", "dose/2")
    assert not stacked.table.column("gap").heading.derivation
    assert stacked_dataset(filtered(dataset, "OD 1 > 0.15")).left_out == {1, 2}
