"""A window, or the command line, in a process of its own that can be killed in the middle of a save.

A window takes one order on each line of standard input, and replies once it has settled.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

KILLED = 9


def die_after(steps):
    """End, with no cleaning up, just before this step of writing a file."""

    def count(event, arguments):
        nonlocal steps
        if event in ("open", "os.rename", "os.remove") and str(arguments[0]).endswith(".part"):
            steps -= 1
            if steps < 0:
                os._exit(KILLED)

    sys.addaudithook(count)


def serve(project, data_folder):
    import driving  # beside this script
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from svr_lab.gui.window.main_window import MainWindow

    app = QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(data_folder))
    window = MainWindow(data_folder)
    orders = {
        "open": lambda: window.files.open(project),
        "leave out": lambda row: window.document.leave_out(np.array([row])),
        "save": window.files.saving.save,
        "answer": lambda text: driving.answer(window, text),
        "die after": die_after,
    }
    for line in sys.stdin:
        for order, *arguments in json.loads(line):
            orders[order](*arguments)
        driving.settle(window)
        asks = driving.open_question(window) is not None
        print(json.dumps({"asks": asks, "left out": sorted(window.document.dataset.left_out)}), flush=True)
    app.quit()


if __name__ == "__main__":
    if sys.argv[1] == "window":
        serve(*map(Path, sys.argv[2:]))
    else:
        from svr_lab.engine.cli.app import main

        die_after(int(sys.argv[1]))
        sys.exit(main(sys.argv[2:]))
