from svr_lab.engine.wording import listed, r_squared


def test_a_list_is_worded_whole_or_cut_short():
    assert [listed("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", most=2) == "a, b and 3 more"
    assert listed("ab", total=1500) == "a, b and 1,498 more"


def test_a_hopeless_r_squared_stays_short():
    assert [r_squared(value) for value in (0.97251, -2.5, -3.21e70)] == ["0.973", "-2.500", "-3.2e+70"]
