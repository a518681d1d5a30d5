"""Dispatches to the commands. Each is a module with `add_arguments` and `run`, imported only when used."""

import argparse
import errno
import importlib
import io
import os
import re
import sys
from typing import Any, NoReturn

from svr_lab.engine import __version__
from svr_lab.engine.errors import Refusal

COMMANDS = {
    "generate": "write a table of a known function with noise",
    "inspect": "show how a file is read",
    "fit": "fit a table, or refit a project",
    "predict": "predict new rows with a saved project",
    "optimise": "find the inputs that maximise, minimise or hit a value",
    "export": "write a project's model, numbers or report",
    "theory": "give the best ε/σ for a noise model",
    "experiment": "reproduce the paper's figures",
}
REFUSED = 2
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-([.,]?\d|inf)")  # so that -5:10 is a value, and not a flag

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]} (see {self.prog} --help).")


def main(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise fail on ε
    try:
        args = _parser(argv[0] if argv else "").parse_args(argv)
        args.run(args)
        sys.stdout.flush()
    except Refusal as refusal:
        print(f"{str(refusal).removesuffix('.')} ({refusal.flag})." if refusal.flag else refusal, file=sys.stderr)
        return REFUSED
    except MemoryError:
        print("There is not enough memory for this table.", file=sys.stderr)
        return REFUSED
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="svr-lab",
        description="Support vector regression. With no command, or with a table or a project, it opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"SVR Lab {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = importlib.import_module(f"svr_lab.engine.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
