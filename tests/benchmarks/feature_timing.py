"""Timing a command in this process, so that the start-up is left out."""

import io
import time
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from unittest.mock import patch

import numpy as np

from svr_lab.engine.cli import app, terminal
from svr_lab.engine.progress import Progress


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def command(*arguments):
    """Its processor time, and the longest part of that without a report of progress."""
    times, said = [time.process_time()], io.StringIO()
    progress = Progress(lambda *_: times.append(time.process_time()))
    listening = patch.object(terminal, "terminal_progress", lambda: nullcontext(progress))
    with listening, redirect_stdout(io.StringIO()), redirect_stderr(said):
        status = app.main(list(map(str, arguments)))
    if status:
        raise RuntimeError(said.getvalue())
    times.append(time.process_time())
    return times[-1] - times[0], float(np.diff(times).max())


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*names):
    print_row(*names)
    print("|---" * len(names) + "|")
