"""An unexpected error is logged and shown, and the user's work is copied to safety."""

import contextlib
import sys
import traceback
from datetime import datetime
from pathlib import Path
from types import TracebackType

from svr_lab.engine import __version__
from svr_lab.gui.window.main_window import MainWindow

LARGEST_LOG_BYTES = 1_000_000


def report_faults_in(window: MainWindow, log: Path) -> None:
    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        text = "".join(traceback.format_exception(kind, error, trace))
        if sys.stderr:
            print(text, file=sys.stderr)
        where = ""
        with contextlib.suppress(OSError):
            mode = "w" if log.exists() and log.stat().st_size > LARGEST_LOG_BYTES else "a"
            with log.open(mode, encoding="utf-8") as stream:
                stream.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} SVR Lab {__version__}\n{text}\n")
            where = f" The details are in {log}."
        window.recovery.copy_now()
        window.message.say(f"Something went wrong ({kind.__name__}), but your work is still open.{where}")

    sys.excepthook = report
