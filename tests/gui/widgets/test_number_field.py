import pytest

from svr_lab.gui.widgets.number_field import NumberField
from tests.gui.driving import type_into


@pytest.mark.parametrize(
    ("text", "whole", "value"),
    [
        ("0,5", False, 0.5),
        ("0.5", False, 0.5),
        ("2e-3", False, 0.002),
        ("10,000", True, 10_000),
        ("1e3", True, 1000),
        ("1,000", False, 7),
        ("2.5", True, 7),
        ("nan", False, 7),
        ("", False, 7),
    ],
)
def test_a_number_is_read_as_meant_or_else_the_old_one_stays(qtbot, text, whole, value):
    field = NumberField("n", whole=whole)
    qtbot.addWidget(field)
    field.set_value(7)
    type_into(field, text or " ")
    assert field.value() == value
