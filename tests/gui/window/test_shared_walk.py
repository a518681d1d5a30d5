from tests.gui.shared_walk import SharedWalk


def test_two_windows_and_the_command_line_never_lose_a_saved_change_without_a_question(tmp_path):
    walk = SharedWalk(seed=1, folder=tmp_path)
    walk.walk(rounds=2)
    assert all(walk.seen[kind] for kind in ("saves", "questions", "refits", "kills"))
