from svr_lab.engine.wording import listed


def test_a_list_is_worded_whole_or_cut_short():
    assert [listed("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", most=2) == "a, b and 3 more"
    assert listed("ab", total=1500) == "a, b and 1,498 more"
