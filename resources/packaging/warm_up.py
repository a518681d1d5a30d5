"""Fill numba's cache. Importing compiles the functions that state their types, and `warm_up()` reaches the rest."""

import importlib

from svr_lab.resources.packaging.source import application_modules

if __name__ == "__main__":
    for name in application_modules():
        if name.startswith("svr_lab.engine."):
            module = importlib.import_module(name)
            if hasattr(module, "warm_up"):
                module.warm_up()
