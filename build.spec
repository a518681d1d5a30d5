"""PyInstaller's recipe for dist/svr-lab. `./run build` runs it, checks the result and makes the archive."""

import importlib.util
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF

# PyInstaller may be started from any folder, so the checkout's package is loaded by its file.
package = importlib.util.spec_from_file_location("svr_lab", Path(CONF["specpath"], "svr_lab.py"))
package.loader.exec_module(sys.modules.setdefault(package.name, importlib.util.module_from_spec(package)))

from svr_lab.engine import __version__
from svr_lab.resources.packaging import ROOT, contents, identity, licences, precompile, pruning, source

work = Path(CONF["workpath"])
laid_out = source.lay_out_package(work / "source")

analysis = Analysis(
    [str(laid_out / "svr_lab/main.py")],
    pathex=[str(laid_out)],
    binaries=contents.display_libraries(),
    datas=[*contents.data_files(), precompile.machine_code(work)],
    hiddenimports=contents.hidden_imports(),
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    runtime_hooks=[str(ROOT / "resources/packaging/frozen/start.py")],
    excludes=pruning.UNUSED_MODULES + ([] if contents.scipy_modules() else ["scipy"]),
)
binaries, datas = pruning.prune(analysis.binaries, analysis.datas, work)
datas += licences.gather([*analysis.pure, *analysis.binaries], binaries, work)
modules = PYZ(analysis.pure)


def program(name, *, console):
    return EXE(
        modules,
        [script for script in analysis.scripts if script[0] not in pruning.UNUSED_START_HOOKS],
        [("X utf8", None, "OPTION")],  # ε and accented paths must survive an empty environment and a Windows pipe
        exclude_binaries=True,
        name=name,
        console=console,
        icon=str(identity.ICON) if sys.platform != "linux" else None,
        version=identity.windows_version() if sys.platform == "win32" else None,
    )


programs = [program(identity.NAME, console=sys.platform == "linux")]
if sys.platform == "win32":
    # A Windows program either has a console or has none. A prompt prefers svr-lab.com to svr-lab.exe, so typing
    # the name prints and waits, while a double-click on the .exe opens only the window.
    programs.append([(f"{identity.NAME}.com", program(f"{identity.NAME}-console", console=True).name, "EXECUTABLE")])

folder = COLLECT(*programs, binaries, datas, name=identity.NAME)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{identity.TITLE}.app",
        icon=str(identity.ICON),
        version=__version__,
        bundle_identifier=identity.MAC_IDENTIFIER,
        info_plist=identity.mac_properties(),
    )
