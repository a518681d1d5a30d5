from tests.gui.random_walk import Walk


def test_a_short_random_walk_gives_no_error_hang_or_stale_plot(open_window, tmp_path):
    walk = Walk(seed=1, folder=tmp_path)
    for _ in range(200):
        walk.step()
    walk.check()
    walk.close_and_restart()
    walk.check()
    walk.finish()
    assert len(walk.done) >= 12
