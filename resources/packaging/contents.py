"""What the frozen application needs and PyInstaller cannot find by following imports."""

import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.source import OWN_PACKAGES, PACKAGE, application_modules

LIBRARIES_WITH_DATA = ("ziamath", "ziafont", "latex2mathml")
# PyInstaller leaves these to the system because graphics drivers depend on them. Qt links to them, but the window
# never loads a driver, so copies are safe and let it start where they are not installed.
DISPLAY_LIBRARIES = ("libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libEGL.so.1", "libxcb.so.1")


def hidden_imports() -> list[str]:
    """Commands and tabs are imported by name when first used, so every module of ours is listed."""
    return [*application_modules(), *scipy_modules()]


def scipy_modules() -> set[str]:
    """The parts of SciPy that our source imports or names. Other libraries use it only if it is there."""
    mention = re.compile(r'(?:import |from |")(scipy[\w.]*)')
    return {name for text in application_modules().values() for name in mention.findall(text)}


def data_files() -> list[tuple[str, str]]:
    own = (path for folder in (*OWN_PACKAGES, "resources", "docs") for path in (ROOT / folder).rglob("*"))
    files = [(str(path), str(PACKAGE / path.parent.relative_to(ROOT))) for path in own if _is_data(path)]
    files.append((str(ROOT / "resources/packaging/frozen/fonts.conf"), "."))
    return files + [entry for library in LIBRARIES_WITH_DATA for entry in collect_data_files(library)]


def display_libraries() -> list[tuple[str, str]]:
    return [(resolve_library_path(name), ".") for name in DISPLAY_LIBRARIES if sys.platform == "linux"]


def _is_data(path: Path) -> bool:
    for_building = path.is_relative_to(Path(__file__).resolve().parent)
    return path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts and not for_building
