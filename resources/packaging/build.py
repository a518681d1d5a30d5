"""`./run build`: freeze the application, check that it works, and pack it into one file to hand over."""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from svr_lab.engine import __version__
from svr_lab.resources.packaging import ROOT, licences, smoke_test
from svr_lab.resources.packaging.errors import SetUpError
from svr_lab.resources.packaging.identity import NAME, TITLE

DIST = ROOT / "dist"
HERE = Path(__file__).resolve().parent


def build(*, archive: bool) -> None:
    # With the checkout on its path, PyInstaller would take `svr_lab` for a plain module.
    freeze = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "PyInstaller", "--noconfirm", "--clean", "build.spec"]
    frozen = subprocess.run(freeze, cwd=ROOT)
    if frozen.returncode:
        raise SetUpError("PyInstaller failed for the reason above.")
    folder = DIST / NAME
    _furnish(folder)
    smoke_test.check(_program(folder))
    print(f"{folder}: {folder_size(folder) / 1e6:.0f} MB")
    if archive:
        packed = _pack(folder)
        print(f"{packed}: {packed.stat().st_size / 1e6:.0f} MB")


def folder_size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))


def _furnish(folder: Path) -> None:
    """Put beside the program what a person should find there."""
    shutil.copy(ROOT / "LICENSE", folder / "LICENSE.txt")
    (folder / "_internal" / licences.FOLDER).rename(folder / licences.FOLDER)
    if sys.platform != "darwin":
        shutil.copytree(HERE / platform.system().lower(), folder, dirs_exist_ok=True)


def _program(folder: Path) -> Path:
    if sys.platform == "darwin":
        return DIST / f"{TITLE}.app/Contents/MacOS" / NAME
    return folder / (f"{NAME}.com" if sys.platform == "win32" else NAME)


def _pack(folder: Path) -> Path:
    system = "macos" if sys.platform == "darwin" else platform.system().lower()
    stem = DIST / f"{NAME}-{__version__}-{system}-{platform.machine().lower()}"
    if sys.platform == "darwin":
        return _disk_image(folder, Path(f"{stem}.dmg"))
    return Path(shutil.make_archive(str(stem), "zip" if sys.platform == "win32" else "gztar", DIST, NAME))


def _disk_image(folder: Path, image: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        volume = Path(name)
        subprocess.run(["ditto", DIST / f"{TITLE}.app", volume / f"{TITLE}.app"], check=True)  # keeps the signature
        shutil.copy(folder / "LICENSE.txt", volume)
        shutil.copytree(folder / licences.FOLDER, volume / licences.FOLDER)
        (volume / "Applications").symlink_to("/Applications")
        options = ["-volname", TITLE, "-srcfolder", name, "-format", "UDZO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    return image


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./run build", description=__doc__)
    parser.add_argument("--no-archive", action="store_true", help="stop once the folder is built and checked")
    try:
        build(archive=not parser.parse_args().no_archive)
    except SetUpError as error:
        sys.exit(str(error))
