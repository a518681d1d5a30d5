"""Drives the window through many random actions, and reports errors, stale plots and memory."""

import argparse
import faulthandler
import os
import sys
import tempfile
import traceback
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from svr_lab.gui.housekeeping import Housekeeping
from tests.gui.random_walk import Walk


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    faulthandler.enable()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, folder, faults = QApplication([]), Path(tempfile.mkdtemp()), []
    app.setOrganizationName("svr-lab-benchmark")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    Housekeeping(app)
    walk = Walk(args.seed, folder)

    def record(*error):
        faults.append(error[0])
        print("after", *walk.recent, file=sys.stderr)
        traceback.print_exception(*error)

    sys.excepthook = record
    for done in range(1, args.actions + 1):
        try:
            walk.step()
        except AssertionError:
            record(*sys.exc_info())
        if done % (args.actions // 10) == 0:
            print(f"{done:7,} actions  {resident_megabytes():5.0f} MB  {len(faults)} faults", flush=True)
    walk.finish()
    print(dict(walk.done))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
