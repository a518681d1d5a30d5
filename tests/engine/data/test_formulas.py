from datetime import UTC, datetime

import numpy as np
import pytest

from svr_lab.engine.data.formula_text import quoted_name
from svr_lab.engine.data.formulas import ColumnFormula, Condition, matching_rows
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal

nan = np.nan
DAYS = [datetime(*parts, tzinfo=UTC).timestamp() for parts in ((1969, 12, 31), (2021, 3, 4, 6), (2024, 2, 29))]
TABLE = Table(
    (
        Column(Heading("water"), np.array([1.0, 2, 3])),
        Column(Heading("cement"), np.array([4.0, 0, nan])),
        Column(Heading("Fly ash (kg/m³)"), np.array([10.0, 20, 30])),
        Column(Heading("400"), np.array([0.1, 0.2, 0.3])),
        Column(Heading("yield"), np.array([7.0, 8, 9])),
        Column(Heading("site", "category", levels=("north", "water", "St. Ann's")), np.array([0.0, 1, 2])),
        Column(Heading("date", "date"), np.array(DAYS)),
    ),
    np.arange(1, 4),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("water / cement", [0.25, nan, nan]),
        ("cement^0", [1, 1, nan]),
        ("-water^2 + 2^-1", [-0.5, -3.5, -8.5]),
        ("Fly ash (kg/m³) + fly_ash + FLY ASH + `Fly ash (kg/m³)`", [40, 80, 120]),
        ('"400" * 400', [40, 80, 120]),
        ("log10(10^yield) + ln(e)", [8, 9, 10]),
        ("mean(water, yield, 1) + max(water, 2, 0)", [5, 11 / 3 + 2, 13 / 3 + 3]),
        ("sd(water, yield)", [18**0.5] * 3),
        ("round(water / 2) + round(water / 3, 1)", [1.3, 1.7, 3]),
        ("if(empty(cement), -1, cement)", [4, 0, -1]),
        ("water if (cement > 1) else 5", [1, 5, nan]),
        ("water * (site = north)", [1, 0, 0]),
        ("date - '2021-03-04'", [-18691, 0.25, 1092]),
        ("year(date) * 10000 + month(date) * 100 + day(date)", [19691231, 20210304, 20240229]),
        ("weekday(date) * 100 + hour(date)", [300, 406, 400]),
        ("water + 9^9^9^9", [nan] * 3),
    ],
)
def test_formulas(text, expected):
    np.testing.assert_allclose(ColumnFormula(text, TABLE.headings).of_table(TABLE), expected)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("water / cement < 0.6", [1]),
        ("1 < water ≤ 3", [2, 3]),
        ("not cement > 1", [2]),
        ("cement != 4", [2]),
        ("cement > 1 or water = 3", [1, 3]),
        ("not (cement > 1 AND water < 3)", [2, 3]),
        ("water > 1 & yield < 9", [2]),
        ("site == 'water'", [2]),
        ('site in (North, "St. Ann\'s")', [1, 3]),
        ("water not in [1, 3]", [2]),
        ("date >= 2021-03-04 and date < '2021-03-04 07:00'", [2]),
        ("`400` = 0.1 + 0.2", [3]),
    ],
)
def test_conditions(text, rows):
    assert TABLE.row_numbers[matching_rows(TABLE, text)].tolist() == rows


def test_a_matrix_of_rows_with_a_new_category():
    condition = Condition("site != 'north' and water < 2", [TABLE.headings[0], TABLE.headings[5]])
    assert condition.holds(np.array([[1, 0], [1, -1], [1, nan], [3, 1]])).tolist() == [False, True, False, False]


def test_text_results_are_categories():
    formula = ColumnFormula("if(water > 1, 'wet', site)", TABLE.headings)
    levels = formula.heading("kind").levels
    assert [levels[int(code)] for code in formula.of_table(TABLE)] == ["north", "wet", "wet"]
    assert [source.name for source in formula.sources] == ["water", "site"]


@pytest.mark.parametrize("name", ["a`b", "and", "1e3", "x + 1", "log", "e", "%", "it's", "İ", "not"])
def test_any_name_can_be_quoted(name):
    table = Table.of_numbers({"x": np.array([5.0]), name: np.array([2.0])})
    assert ColumnFormula(f"3 * {quoted_name(name)}", table.headings).of_table(table) == [6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("watr > 1", "nearest is “water”"),
        ("water > 5", "No row meets"),
        ("water", "not true or false"),
        ("water >", "can't be read"),
        ("water > 0,5", "decimals"),
        ("site = 'south'", "No row of “site” is “south”"),
        ("site > 1", "holds text"),
        ("site = 'north", "doesn't close"),
        ("water = 'north'", "neither a number"),
        ("date > 2021", "not a date"),
        ("water > mean(water)", "2 or more"),
        ("400 > 1", "uses no column"),
        ("__import__('os')", "not a function"),
        ("water.__class__", "can't hold “.”"),
        ("water[0] > 1", "can hold only"),
        ("[water for water in water]", "can't be read"),
        ("water+" * 200 + "1 > 0", "at most 300"),
        ("-" * 290 + "water", "not true or false"),
        ("(" * 5000, "at most 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, cause):
    with pytest.raises(Refusal, match=cause):
        matching_rows(TABLE, text)
