"""Leave out of the bundle what the application never loads."""

import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # PyInstaller's: the path in the bundle, the source and the kind

UNUSED_MODULES = [
    # What a library imports only if it happens to be installed.
    *("pandas", "sklearn", "IPython", "pytest", "hypothesis", "setuptools", "pygments", "rich", "mypy"),
    *("tkinter", "sqlite3", "curses", "readline", "ssl", "_hashlib", "pydoc_data"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "pyqtgraph.opengl", "pyqtgraph.examples", "pyqtgraph.jupyter"),
    *("cvxopt.glpk", "cvxopt.dsdp", "cvxopt.gsl", "cvxopt.fftw", "cvxopt.umfpack"),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingft", "PIL._imagingtk"),
]
UNUSED_FILES = (
    "PySide6/*translations/*",
    "PySide6/*plugins/egldeviceintegrations/*",
    "PySide6/*plugins/generic/*",
    "PySide6/*plugins/xcbglintegrations/*",
    "PySide6/*plugins/wayland-graphics-*",
    "PySide6/*plugins/platformthemes/*gtk*",
    "PySide6/*plugins/*virtualkeyboard*",
    *(f"PySide6/*plugins/platforms/*q{name}*" for name in ("eglfs", "linuxfb", "minimal", "vkkhr", "vnc", "direct2d")),
    *(f"PySide6/*plugins/imageformats/*q{name}*" for name in ("gif", "pdf", "tga", "tiff", "wbmp", "webp")),
    "PySide6/opengl32sw.dll",
    "matplotlib/mpl-data/sample_data/*",
    "matplotlib/mpl-data/images/*",
)
# These would make a temporary folder, or import libraries for child processes, at every start.
UNUSED_START_HOOKS = ("pyi_rth_mplconfig", "pyi_rth_multiprocessing", "pyi_rth_pyqtgraph_multiprocess")
# Loaded by name while running, so no other library links to them.
LOADED_BY_NAME = ("PySide6/*plugins/*", "llvmlite/*", "libpython*")
# strip damages the libraries that wheels have patched, so it is given only those that gain much and were not.
STRIPPED = ("llvmlite/*", "libpython*", "python3*/lib-dynload/*", "numba/*", "kiwisolver/*", "fontTools/*")


def matches(path: str | PurePath, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(PurePath(path).as_posix(), pattern) for pattern in patterns)


def prune(binaries: list[Entry], datas: list[Entry], work: Path) -> tuple[list[Entry], list[Entry]]:
    kept = [entry for entry in binaries if not matches(entry[0], UNUSED_FILES)]
    if sys.platform == "linux":
        kept = [_stripped(entry, work) for entry in _with_one_cvxopt_blas(_reachable(kept))]
    dropped = {entry[0] for entry in binaries} - {entry[0] for entry in kept}
    # For a link, the source is the path in the bundle that it points to.
    return kept, [entry for entry in datas if not matches(entry[0], UNUSED_FILES) and entry[1] not in dropped]


def _reachable(binaries: list[Entry]) -> list[Entry]:
    """Drop the libraries that were collected only for a plugin that has since been left out."""
    roots = [entry for entry in binaries if entry[2] == "EXTENSION" or matches(entry[0], LOADED_BY_NAME)]
    linked = {PurePath(name).name for _, source, _ in roots for name, _ in get_imports(source)}  # indirect ones too
    return [entry for entry in binaries if entry in roots or PurePath(entry[0]).name in linked]


def _with_one_cvxopt_blas(binaries: list[Entry]) -> list[Entry]:
    """cvxopt ships ATLAS for CHOLMOD, whose calls all resolve to cvxopt's OpenBLAS because that is loaded first."""
    openblas = next(path for path, _, _ in binaries if fnmatch(path, "cvxopt.libs/libopenblas*"))
    return [
        (entry[0], PurePath(openblas).name, "SYMLINK") if fnmatch(entry[0], "cvxopt.libs/libsatlas*") else entry
        for entry in binaries
    ]


def _stripped(entry: Entry, work: Path) -> Entry:
    path, source, kind = entry
    if not matches(path, STRIPPED):
        return entry
    copy = work / "stripped" / path
    copy.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
    return path, str(copy), kind
