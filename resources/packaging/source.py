"""The application's own modules: as text, and laid out as the package that they are imported as."""

import shutil
from pathlib import Path

from svr_lab.resources.packaging import ROOT

PACKAGE = "svr_lab"
OWN_PACKAGES = ("engine", "gui")
# The Python library, which the packaged application has no use for.
LIBRARY = f"{PACKAGE}.engine.library"


def own_modules() -> dict[str, str]:
    """Each module's source, by its importable name."""
    paths = sorted(path.relative_to(ROOT) for package in OWN_PACKAGES for path in (ROOT / package).rglob("*.py"))
    names = (".".join((PACKAGE, *path.with_suffix("").parts)).removesuffix(".__init__") for path in paths)
    return {name: (ROOT / path).read_text(encoding="utf-8") for name, path in zip(names, paths, strict=True)}


def application_modules() -> dict[str, str]:
    return {name: text for name, text in own_modules().items() if not name.startswith(LIBRARY)}


def lay_out_package(folder: Path) -> Path:
    """Copy the source into `folder`/svr_lab, for the tools that read a package's name from its folder."""
    package = folder / PACKAGE
    shutil.rmtree(package, ignore_errors=True)
    for part in (*OWN_PACKAGES, "resources/packaging"):
        shutil.copytree(ROOT / part, package / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy2(ROOT / "main.py", package)
    shutil.copy2(ROOT / f"{PACKAGE}.py", package / "__init__.py")
    (package / "resources/__init__.py").touch()
    return folder
