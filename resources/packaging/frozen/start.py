"""Runs in the frozen application before main.py."""

import os
import sys
from pathlib import Path

from svr_lab.engine.data import sheet_text
from svr_lab.main import keep_blas_to_one_thread
from svr_lab.resources.packaging.frozen import machine_code

# Workbooks are read in a process of their own, and here the application is the only interpreter there is.
if sys.argv[1:2] == [sheet_text.FLAG]:
    sys.exit(sheet_text.main(sys.argv[2:]))

keep_blas_to_one_thread()  # choosing the machine code loads NumPy
machine_code.use(Path(sys.prefix) / machine_code.FOLDER)

# Kept between runs so that fonts are scanned once, and apart from the settings of any matplotlib the user has.
caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
os.environ["MPLCONFIGDIR"] = str(Path(caches, "svr-lab", "matplotlib"))

# Without a console, Windows gives a program no streams at all.
for stream in ("stdout", "stderr"):
    if getattr(sys, stream) is None:
        setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115

# Python does this too, except when frozen. Qt would otherwise complain at every start in an empty environment.
if sys.platform == "linux" and not any(map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))):
    os.environ["LC_CTYPE"] = "C.UTF-8"

if sys.platform == "linux" and not Path("/etc/fonts/fonts.conf").exists():
    os.environ.setdefault("FONTCONFIG_FILE", str(Path(sys.prefix, "fonts.conf")))

# PyInstaller points this at the bundle. The loader has read it already, and a browser or a file manager that we start
# must not be handed our libraries.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # a copy of ourselves then sets it again
