"""The checkout's virtual environment: made once, and brought up to date when the pins change."""

import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.errors import SetUpError

FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PINS = ROOT / "constraints.txt"
COMPILE_SOLVERS = ("-m", "svr_lab.resources.packaging.warm_up")

_CREATED = FOLDER / "created"
_APPLICATION = "application"


def exists() -> bool:
    """One that another Python made and could not fill, as happens without wheels, is made again."""
    if not (_CREATED.exists() and PYTHON.exists()):
        return False
    return _record(_APPLICATION).exists() or _CREATED.read_text(encoding="utf-8") == sys.version


def provide(extras: tuple[str, ...]) -> None:
    """Install the application's dependencies and these extras. Each step is recorded only once it has succeeded."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = {_APPLICATION: project["dependencies"]} | {name: project["optional-dependencies"][name] for name in extras}
    if exists() and not _outdated(groups):
        return
    with _one_at_a_time():
        if not exists():
            _step(f"Making a Python environment in {FOLDER}", sys.executable, "-m", "venv", "--clear", FOLDER)
            _CREATED.write_text(sys.version, encoding="utf-8")
        for name, requirements in _outdated(groups).items():
            pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary")
            _step(f"Installing the {name} libraries", PYTHON, *pip, "--constraint", PINS.name, *requirements)
            if name == _APPLICATION:
                _step("Compiling the solvers", PYTHON, *COMPILE_SOLVERS)
            _record(name).write_text(_description(requirements), encoding="utf-8")


def _outdated(groups: dict[str, list[str]]) -> dict[str, list[str]]:
    return {
        name: requirements
        for name, requirements in groups.items()
        if not _record(name).exists() or _record(name).read_text(encoding="utf-8") != _description(requirements)
    }


def _record(group: str) -> Path:
    return FOLDER / f"installed-{group}"


def _description(requirements: list[str]) -> str:
    return "\n".join([*requirements, PINS.read_text(encoding="utf-8")])


def _step(doing: str, *command: str | Path) -> None:
    """Standard input and output are left alone, since they belong to the command that follows."""
    print(f"{doing} (once)...", file=sys.stderr, flush=True)
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        raise SetUpError(f"{doing} failed for the reason above; run the same command again to carry on from here.")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Two commands started together in a new checkout would otherwise install over each other."""
    try:
        lock = (ROOT / ".venv.lock").open("a")
    except OSError as error:
        raise SetUpError(f"Setting up needs to write in {ROOT}: {error.strerror}.") from error
    with lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
