"""Start SVR Lab: a subcommand goes to the command line, anything else to the window."""

import gc
import sys


def is_for_command_line(argv: list[str]) -> bool:
    from svr_lab.engine.cli.app import COMMANDS

    return bool(argv) and argv[0] in (*COMMANDS, "-h", "--help", "--version")


def main() -> int:
    argv = sys.argv[1:]
    if is_for_command_line(argv):
        from svr_lab.engine.cli.app import main as start
    else:
        gc.disable()  # it would only slow the imports; the window collects for itself, on its own thread
        from svr_lab.gui.app import main as start
    return start(argv)


if __name__ == "__main__":
    sys.exit(main())
