"""Collect the licence of everything that ends up in the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from svr_lab.resources.packaging.pruning import Entry

FOLDER = "licences"
# Qt's wheel brings the ICU libraries without their licence.
ICU_LICENCE = Path(__file__).with_name("ICU-LICENSE.txt")
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|\.cdx\.json$", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi")


def gather(collected: list[Entry], binaries: list[Entry], work: Path) -> list[Entry]:
    """Entries for a folder that holds each component's notices, and an index of them."""
    distributions = _distributions({Path(source) for _, source, _ in collected if source})
    notices = {
        **{f"{each.name}-{each.version}": dict(_notices_of(each)) for each in distributions},
        **{package: {"copyright": path} for package, path in _debian_notices(binaries)},
        f"Python-{sys.version.split()[0]}": {"LICENSE.txt": _python_licence()},
        **({"ICU": {"LICENSE.txt": ICU_LICENCE}} if any("libicu" in path for path, _, _ in binaries) else {}),
    }
    index = work / "README.txt"
    index.write_text(_index(distributions), encoding="utf-8")
    files = {f"{part}/{name}": path for part, found in notices.items() for name, path in found.items()}
    return [(str(Path(FOLDER, name)), str(path), "DATA") for name, path in (files | {index.name: index}).items()]


def _distributions(sources: set[Path]) -> list[metadata.Distribution]:
    def is_bundled(distribution: metadata.Distribution) -> bool:
        return any(Path(str(file.locate())) in sources for file in distribution.files or ())

    return sorted(filter(is_bundled, metadata.distributions()), key=lambda each: each.name.lower())


def _notices_of(distribution: metadata.Distribution) -> Iterator[tuple[str, Path]]:
    """METADATA names the authors, the licence and the source even where a wheel holds no licence file."""
    for file in distribution.files or ():
        if (_NOTICE.search(file.name) or file.name == "METADATA") and file.suffix not in _CODE:
            yield "-".join(file.parts[1:][-3:]) or file.name, Path(str(file.locate()))


def _debian_notices(binaries: list[Entry]) -> Iterator[tuple[str, Path]]:
    """The notices of the libraries that were copied from the system."""
    names = [Path(source).resolve().name for _, source, _ in binaries if source.startswith(("/lib/", "/usr/lib/"))]
    if not names or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(
        ["dpkg-query", "--search", *(f"*/{name}" for name in names)], capture_output=True, text=True
    )
    for package in {line.partition(":")[0] for line in owners.stdout.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            yield package, notice


def _python_licence() -> Path:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return next(path for place in places for path in place.glob("LICENSE*.txt"))


def _index(distributions: list[metadata.Distribution]) -> str:
    def licence(distribution: metadata.Distribution) -> str:
        stated = distribution.metadata.get_all("License-Expression") or distribution.metadata.get_all("License") or [""]
        return stated[0] if 0 < len(stated[0]) < 80 else "see its folder"

    lines = (f"{each.name} {each.version}: {licence(each)}" for each in distributions)
    return (
        "SVR Lab is free software under the GNU General Public License, version 3 or later.\n"
        "It bundles Python, the libraries below, and the system libraries that have a folder here.\n"
        "Each folder holds that component's own notices. Qt and PySide are used under the GPL, version 3.\n"
        "On Linux, Qt brings the ICU libraries, which are under the Unicode licence.\n"
        "The DejaVu and STIX fonts' notices are in matplotlib's folder.\n\n" + "\n".join(lines) + "\n"
    )
