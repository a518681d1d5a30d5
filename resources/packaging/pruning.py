"""Leave out of the bundle what the application never loads."""

import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

from svr_lab.resources.packaging.source import LIBRARY

Entry = tuple[str, str, str]  # PyInstaller's: the path in the bundle, the source (or a link's target) and the kind

UNUSED_MODULES = [
    LIBRARY,
    # What a library imports only if it happens to be installed.
    *(
        "pandas",
        "polars",
        "pyarrow",
        "statsmodels",
        "sklearnex",
        "IPython",
        "pytest",
        "hypothesis",
        "setuptools",
        "pygments",
        "rich",
        "mypy",
    ),
    *("sklearn.datasets", "scipy.io", "scipy.datasets"),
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
    *(
        f"sklearn/{part}"
        for part in ("datasets/*", "*tests/*", "*.pyx*", "*.pxd*", "*.pxi", "*.c", "*.cpp", "*.h", "*.build")
    ),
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
    datas = [entry for entry in datas if not matches(entry[0], UNUSED_FILES)]
    if sys.platform == "linux":
        return _without_links([_stripped(entry, work) for entry in _without_atlas(_reachable(kept), work)], datas)
    dropped = {entry[0] for entry in binaries} - {entry[0] for entry in kept}
    return kept, [entry for entry in datas if entry[1] not in dropped]


def _reachable(binaries: list[Entry]) -> list[Entry]:
    """Drop the libraries that were collected only for a plugin that has since been left out."""
    roots = [entry for entry in binaries if entry[2] == "EXTENSION" or matches(entry[0], LOADED_BY_NAME)]
    linked = {PurePath(name).name for _, source, _ in roots for name, _ in get_imports(source)}  # indirect ones too
    return [entry for entry in binaries if entry in roots or PurePath(entry[0]).name in linked]


def _without_atlas(binaries: list[Entry], work: Path) -> list[Entry]:
    """cvxopt's CHOLMOD asks for ATLAS, but its calls all resolve to cvxopt's OpenBLAS because that is loaded first."""
    atlas = next((entry for entry in binaries if fnmatch(entry[0], "cvxopt.libs/libsatlas*")), None)
    if atlas is None:
        return binaries
    path, source, kind = cholmod = next(entry for entry in binaries if fnmatch(entry[0], "cvxopt.libs/libcholmod*"))
    asked = PurePath(atlas[0]).name.encode()
    copy = work / PurePath(path).name
    copy.write_bytes(Path(source).read_bytes().replace(asked, b"libm.so.6".ljust(len(asked), b"\0")))
    return [*(entry for entry in binaries if entry not in (atlas, cholmod)), (path, str(copy), kind)]


def _without_links(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Put each library where its link would be, since a USB stick or a zip loses links or doubles their size."""
    links = {target: path for path, target, kind in datas if kind == "SYMLINK"}
    moved = [(links.get(path, path), source, kind) for path, source, kind in binaries]
    return moved, [entry for entry in datas if entry[2] != "SYMLINK"]


def _stripped(entry: Entry, work: Path) -> Entry:
    path, source, kind = entry
    if not matches(path, STRIPPED):
        return entry
    copy = work / "stripped" / path
    copy.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
    return path, str(copy), kind
