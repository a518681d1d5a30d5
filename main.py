"""Start SVR Lab: a subcommand goes to the command line, anything else to the window."""

import gc
import sys
from pathlib import Path


def is_for_command_line(argv: list[str]) -> bool:
    from engine.cli.app import COMMANDS

    return bool(argv) and argv[0] in (*COMMANDS, "-h", "--help", "--version")


def main() -> int:
    # A wheel keeps `engine` and `gui` inside `svr_lab`, where no other package can overwrite names so common.
    home = str(Path(__file__).resolve().parent)
    if home not in sys.path:
        sys.path.insert(0, home)

    argv = sys.argv[1:]
    if is_for_command_line(argv):
        from engine.cli.app import main as start
    else:
        gc.disable()  # it would only slow the imports; the window collects for itself, on its own thread
        from gui.app import main as start
    return start(argv)


if __name__ == "__main__":
    sys.exit(main())
