import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.formula import Formula

X = np.linspace(-1, 1, 9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + 2^3^2", 512 - X**2),
        (" sin(pi*x) / e", np.sin(np.pi * X) / np.e),
        ("(x > 0) - (x <= -0.5)", 1.0 * (X > 0) - (X <= -0.5)),
        ("max(x, 0) − 1", np.maximum(X, 0) - 1),
        ("3", np.full(9, 3.0)),
        ("9^9^9^9", np.full(9, np.inf)),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(Formula(text)(x=X), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2x", "can't be read"),
        ("x+" * 200 + "x", "at most 300"),
        ("y + 1", "“y”"),
        ("print(x)", "“print” is not a function"),
        ("x.shape", "only numbers"),
        ("'a' * 9", "only numbers"),
        ("[x for x in x]", "only numbers"),
        ("1 << 99", "only numbers"),
        ("-1 < x < 1", "as a product"),
        ("sin(x, x)", "arguments"),
        ("sin(x, out=x)", "only numbers"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        Formula(text)(x=X)


@given(st.lists(st.sampled_from([*"x9.e+-*/^%()<,= \0", "sin", "max(", "pi", "if", "1j"]), max_size=8))
def test_any_text_gives_numbers_or_a_refusal(pieces):
    try:
        values = Formula("".join(pieces))(x=X)
    except Refusal as refusal:
        assert str(refusal).endswith(".")
    else:
        assert values.shape == X.shape
