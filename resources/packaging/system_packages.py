"""What Linux must supply and pip cannot: find what is missing, then install it or name the command that does."""

import ctypes
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from typing import NamedTuple

from svr_lab.resources.packaging.errors import SetUpError


class Package(NamedTuple):
    needed: str  # a library's file name, a program or a Python module
    debian: str


QT_LIBRARIES = (
    Package("libGL.so.1", "libgl1"),
    Package("libEGL.so.1", "libegl1"),
    Package("libglib-2.0.so.0", "libglib2.0-0"),
    Package("libdbus-1.so.3", "libdbus-1-3"),
    Package("libfontconfig.so.1", "libfontconfig1"),  # which brings a font
    Package("libxkbcommon.so.0", "libxkbcommon0"),
)
X11_LIBRARIES = (
    Package("libX11-xcb.so.1", "libx11-xcb1"),
    Package("libxcb-cursor.so.0", "libxcb-cursor0"),
    Package("libxcb-icccm.so.4", "libxcb-icccm4"),
    Package("libxcb-keysyms.so.1", "libxcb-keysyms1"),
    Package("libxcb-randr.so.0", "libxcb-randr0"),
    Package("libxcb-shape.so.0", "libxcb-shape0"),
    Package("libxcb-sync.so.1", "libxcb-sync1"),
    Package("libxcb-xfixes.so.0", "libxcb-xfixes0"),
    Package("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
)
_PYTHON_VERSION = sysconfig.get_python_version()


def missing_for_environment() -> list[Package]:
    if importlib.util.find_spec("ensurepip"):
        return []
    return [Package("ensurepip", f"python{_PYTHON_VERSION}-venv")]


def missing_for_window() -> list[Package]:
    usual_platform = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    uses_x11 = "xcb" in (os.environ.get("QT_QPA_PLATFORM") or usual_platform)
    return _unloadable(*QT_LIBRARIES, *(X11_LIBRARIES if uses_x11 else ()))


def missing_for_build() -> list[Package]:
    """PyInstaller copies libraries from the machine that builds, and reads them with binutils."""
    missing = _unloadable(*QT_LIBRARIES, *X11_LIBRARIES)
    if sys.platform == "linux" and not shutil.which("objdump"):
        missing.append(Package("objdump", "binutils"))
    if sys.base_prefix == "/usr":  # a distribution's Python may keep its shared library in another package
        missing += _unloadable(Package(f"libpython{_PYTHON_VERSION}.so.1.0", f"libpython{_PYTHON_VERSION}"))
    return missing


def install(missing: list[Package]) -> None:
    if not missing:
        return
    if not shutil.which("apt-get"):
        raise SetUpError(f"SVR Lab needs system packages that are missing. {_advice_without_apt(missing)}")
    names = [package.debian for package in missing]
    command = ["apt-get", "install", "--yes", "--no-install-recommends", *names]
    if not _install_with_apt(command, names):
        typed = _as_root(f"apt-get update && {shlex.join(command)}")
        raise SetUpError(
            f"SVR Lab needs system packages that it could not install. Type this, then try again:\n{typed}"
        )


def _install_with_apt(command: list[str], names: list[str]) -> bool:
    if os.geteuid() == 0:
        as_root = []
    elif shutil.which("sudo"):
        as_root = ["sudo"] if sys.stdin.isatty() else ["sudo", "--non-interactive"]
    else:
        return False
    print(f"Installing the system packages {', '.join(names)} (once)...", file=sys.stderr, flush=True)
    # One unreachable source fails the update though the others may hold everything, so only the install decides.
    script = f"apt-get -qq update; DEBIAN_FRONTEND=noninteractive {shlex.join(command)} -qq -o DPkg::Lock::Timeout=300"
    return subprocess.call([*as_root, "sh", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) == 0


def _advice_without_apt(missing: list[Package]) -> str:
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):  # both install by the name of a library or the path of a program
            wanted = [f"{name}()(64bit)" if ".so" in name else f"/usr/bin/{name}" for name, _ in missing]
            return f"Type this, then try again:\n{_as_root(shlex.join([manager, 'install', *wanted]))}"
    return f"Install those that hold {', '.join(package.needed for package in missing)}, then try again."


def _as_root(script: str) -> str:
    """What a person should type. Debian has no sudo if root was given a password."""
    return f'{"sudo sh" if shutil.which("sudo") else "su -"} -c "{script}"'


def _unloadable(*libraries: Package) -> list[Package]:
    return [library for library in libraries if sys.platform == "linux" and not _loads(library.needed)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
