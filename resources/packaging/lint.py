"""`./run lint`: ruff on all the code, then mypy and import-linter on the source."""

import subprocess
import sys

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.source import PACKAGE, lay_out_package

SETTINGS = str(ROOT / "pyproject.toml")
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def lint() -> bool:
    """Whether every check passes. All are run."""
    laid_out = lay_out_package(ROOT / "build" / "lint")
    checks = (
        (ROOT, "-m", "ruff", "check", "."),
        (ROOT, "-m", "ruff", "format", "--check", "."),
        (laid_out, "-m", "mypy", "--config-file", SETTINGS, PACKAGE),
        (laid_out, "-c", LINT_IMPORTS, SETTINGS),
    )
    # Without -E the checkout would be on the path too.
    statuses = [subprocess.call([sys.executable, "-E", "-X", "utf8", *check], cwd=folder) for folder, *check in checks]
    return not any(statuses)


if __name__ == "__main__":
    sys.exit(0 if lint() else 1)
