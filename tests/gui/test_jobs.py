import threading

from PySide6.QtCore import QObject

from svr_lab.gui.jobs import Lane
from tests.gui.driving import wait_until


def run_three(interrupt):
    owner, gate, delivered = QObject(), threading.Event(), []
    lane = Lane(owner)

    def deliver(value):
        delivered.append((value, threading.current_thread() is threading.main_thread()))

    lane.submit(lambda _: gate.wait() and "running", deliver)
    lane.submit(lambda _: "replaced", deliver, interrupt=interrupt)
    lane.submit(lambda _: "newest", deliver, interrupt=interrupt)
    gate.set()
    wait_until(lambda: not lane.busy)
    return delivered


def test_a_drag_finishes_the_running_job_and_skips_to_the_newest(qapp):
    assert run_three(interrupt=False) == [("running", True), ("newest", True)]


def test_interrupted_work_is_never_delivered(qapp):
    assert run_three(interrupt=True) == [("newest", True)]
