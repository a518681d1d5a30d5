"""SVR Lab: support vector regression for measured data.

`SVR` and `NuSVR` stand in for scikit-learn's, `AutoSVR` is the automatic fit, and `load` opens a project. Nothing else
is public.

In a checkout this module makes its folder the package `svr_lab`. In the wheel it is that package's `__init__.py`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__path__ = [str(Path(__file__).parent)]
__all__ = ["SVR", "AutoSVR", "NuSVR", "load"]

if TYPE_CHECKING:
    from svr_lab.engine import __version__ as __version__
    from svr_lab.engine.library.auto_svr import AutoSVR, load
    from svr_lab.engine.library.svr import SVR, NuSVR
else:
    # The window and the command line start through this module too, and must not wait for scikit-learn.
    _HOMES = {
        "__version__": "engine",
        **dict.fromkeys(("SVR", "NuSVR"), "engine.library.svr"),
        **dict.fromkeys(("AutoSVR", "load"), "engine.library.auto_svr"),
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*(name for name in globals() if name.startswith("__")), *_HOMES]
