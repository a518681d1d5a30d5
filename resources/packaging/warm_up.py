"""Fill numba's cache. Importing compiles the functions that state their types, and `warm_up()` reaches the rest."""

import compileall
import importlib

from svr_lab.resources.packaging import ROOT
from svr_lab.resources.packaging.source import OWN_PACKAGES, application_modules

if __name__ == "__main__":
    # As pip does on installing. Where Python may not write bytecode, every command would compile the source again.
    for package in OWN_PACKAGES:
        compileall.compile_dir(ROOT / package, quiet=1)
    for name in application_modules():
        if name.startswith("svr_lab.engine."):
            module = importlib.import_module(name)
            if hasattr(module, "warm_up"):
                module.warm_up()
