"""Fill numba's cache, by calling `warm_up()` in every module of the engine that defines one."""

import importlib

from resources.packaging.source import own_modules

if __name__ == "__main__":
    for name, text in own_modules().items():
        if name.startswith("engine.") and "\ndef warm_up() " in text:
            importlib.import_module(name).warm_up()
