"""What `run` and `run.bat` do: set up what a task needs, then hand the process over to it."""

import os
import signal
import subprocess
import sys
from typing import NoReturn

from svr_lab.main import is_for_command_line
from svr_lab.resources.packaging import ROOT, environment, system_packages
from svr_lab.resources.packaging.errors import SetUpError


def launch(argv: list[str]) -> NoReturn:
    match argv:
        case ["test", *options]:
            _set_up(system_packages.missing_for_window(), "test")
            os.chdir(ROOT)
            _become("-m", "pytest", *options)
        case ["lint"]:
            _set_up([], "lint")
            _become("-m", "svr_lab.resources.packaging.lint")
        case ["build", *options]:
            _set_up(system_packages.missing_for_build(), "build")
            _become("-m", "svr_lab.resources.packaging.build", *options)
        case ["bench", name, *options] if name in _benchmarks():
            _set_up(system_packages.missing_for_window(), "test", "bench")
            _become("-m", f"tests.benchmarks.{name}", *options)
        case ["bench", *_]:
            raise SetUpError(f"Name a benchmark: {', '.join(_benchmarks())}.")
        case _:
            _set_up([] if is_for_command_line(argv) else system_packages.missing_for_window())
            _become(str(ROOT / "main.py"), *argv)


def _set_up(missing: list[system_packages.Package], *extras: str) -> None:
    if not environment.exists():
        missing = system_packages.missing_for_environment() + missing
    system_packages.install(missing)
    environment.provide(extras)


def _benchmarks() -> list[str]:
    scripts = (ROOT / "tests" / "benchmarks").glob("*.py")
    return sorted(path.stem for path in scripts if '"__main__"' in path.read_text(encoding="utf-8"))


def _become(*arguments: str) -> NoReturn:
    command = [str(environment.PYTHON), "-P", *arguments]
    if sys.platform == "win32":  # exec there returns to the prompt at once and loses the exit status
        # Ctrl+C reaches the task too, which then needs time to end well: an interrupted `call` would kill it.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    try:
        launch(sys.argv[1:])
    except SetUpError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
