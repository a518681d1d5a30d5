"""Start SVR Lab: a subcommand goes to the command line, anything else to the window."""

import gc
import os
import sys

OBJECTS_BETWEEN_COLLECTIONS = 50_000


def is_for_command_line(argv: list[str]) -> bool:
    from svr_lab.engine.cli.app import COMMANDS

    return bool(argv) and argv[0] in (*COMMANDS, "-h", "--help", "--version")


def keep_blas_to_one_thread() -> None:
    """Before NumPy loads. OpenBLAS's threads spin, which on a busy machine makes a fit twenty times as slow.

    The solvers share out their large work themselves.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> int:
    keep_blas_to_one_thread()
    argv = sys.argv[1:]
    if is_for_command_line(argv):
        return _run_command(argv)
    gc.disable()  # it would only slow the imports; the window collects for itself, on its own thread
    from svr_lab.gui.app import main as start

    return start(argv)


def _run_command(argv: list[str]) -> int:
    """Collecting among what the imports made, as they run and again at exit, would take a quarter of a small fit."""
    from svr_lab.engine.cli import app

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if (status := app.main(argv)) == app.INTERRUPTED:
        os._exit(status)  # the work may be inside a compiler or a library call, which can't be stopped
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
