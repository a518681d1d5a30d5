import _thread
import sys
import threading
import time

import pytest

from svr_lab.engine.cli import terminal


@pytest.mark.parametrize("at_terminal", [True, False])
def test_progress_is_shown_only_at_a_terminal_and_then_wiped(capsys, monkeypatch, at_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: at_terminal)
    monkeypatch.setattr(terminal, "EVERY_SECONDS", -1)
    with terminal.terminal_progress() as progress:
        progress.report(0.4, "Fitting")
    lines = [line.strip() for line in capsys.readouterr().err.split("\r")]
    assert lines == (["Fitting: 40%", "", ""] if at_terminal else [""])


def test_ctrl_c_stops_work_that_only_watches_its_flag():
    ended = threading.Event()

    def work(progress):
        _thread.interrupt_main()
        while not progress.stopped:
            time.sleep(0.001)
        ended.set()

    with pytest.raises(KeyboardInterrupt):
        terminal.watched(work)
    assert ended.is_set()
