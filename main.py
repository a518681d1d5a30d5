"""Start SVR Lab: a subcommand goes to the command line, anything else to the window."""

import sys
from pathlib import Path

HELP_AND_VERSION = ("-h", "--help", "--version")


def main() -> int:
    # A wheel keeps `engine` and `gui` inside `svr_lab`, where no other package can overwrite names so common.
    home = str(Path(__file__).resolve().parent)
    if home not in sys.path:
        sys.path.insert(0, home)

    from engine.cli import app as command_line

    argv = sys.argv[1:]
    if argv and argv[0] in (*command_line.COMMANDS, *HELP_AND_VERSION):
        return command_line.main(argv)

    from gui import app as window

    return window.main(argv)


if __name__ == "__main__":
    sys.exit(main())
