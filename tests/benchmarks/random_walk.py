"""Drives the window through many random actions, and reports errors, stale plots and memory."""

import argparse
import faulthandler
import os
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

from PySide6.QtCore import QSettings, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from svr_lab.gui.housekeeping import Housekeeping
from tests.gui.random_walk import Walk


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def print_unless_about_the_display(kind, context, message):
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


def walk_alone(seed, actions):
    """Gives the faults, the count of each action, and that of each control that was in reach."""
    faulthandler.enable()
    warnings.simplefilter("error", RuntimeWarning)
    qInstallMessageHandler(print_unless_about_the_display)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, folder, faults = QApplication([]), Path(tempfile.mkdtemp()), []
    app.setOrganizationName("svr-lab-benchmark")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    Housekeeping(app)
    walk = Walk(seed, folder)

    def record(*error):
        faults.append(error[0])
        print("after", *walk.recent, file=sys.stderr)
        traceback.print_exception(*error)

    sys.excepthook = record
    for done in range(1, actions + 1):
        try:
            walk.step()
        except Exception:
            record(*sys.exc_info())
        if done % max(actions // 10, 1) == 0:
            print(f"seed {seed}: {done:7,} actions  {resident_megabytes():5.0f} MB  {len(faults)} faults", flush=True)
    walk.finish()
    return len(faults), walk.done, walk.used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000, help="in all")
    parser.add_argument("--seed", type=int, default=0, help="of the first window")
    parser.add_argument("--windows", type=int, default=2 * os.cpu_count(), help="at once, since a walk often waits")
    args = parser.parse_args()
    began, done, used = time.perf_counter(), Counter(), Counter()
    with ProcessPoolExecutor(args.windows, get_context("spawn")) as pool:
        seeds = range(args.seed, args.seed + args.windows)
        walks = list(pool.map(walk_alone, seeds, repeat(-(-args.actions // args.windows))))
    for _, actions, controls in walks:
        done.update(actions)
        used.update(controls)
    faults = sum(walk[0] for walk in walks)
    print(dict(done))
    print("In reach but never used:", ", ".join(sorted(used.keys() - (+used).keys())) or "nothing")
    print(f"{done.total():,} actions on {len(+used)} controls in {time.perf_counter() - began:.0f} s: {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
