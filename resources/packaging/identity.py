"""The name, icon, version and file type by which each system knows the application."""

import re
from typing import Any

from svr_lab.engine import __version__
from svr_lab.resources.packaging import ROOT

NAME = "svr-lab"
TITLE = "SVR Lab"
ICON = ROOT / "resources/icons/svr-lab.png"
MAC_IDENTIFIER = "org.svr-lab.svr-lab"


def windows_version() -> Any:
    from PyInstaller.utils.win32 import versioninfo as info  # importable only on Windows

    numbers = (*map(int, re.findall(r"\d+", __version__)[:3]), 0)
    fields = {"ProductName": TITLE, "FileDescription": TITLE, "ProductVersion": __version__, "FileVersion": __version__}
    strings = info.StringTable("040904B0", [info.StringStruct(name, value) for name, value in fields.items()])
    english_unicode = info.VarStruct("Translation", [0x0409, 0x04B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [info.StringFileInfo([strings]), info.VarFileInfo([english_unicode])],
    )


def mac_properties() -> dict[str, Any]:
    project, kind = f"{MAC_IDENTIFIER}.project", f"{TITLE} project"
    tables = ["public.delimited-values-text", "public.plain-text"]
    return {
        "CFBundleDisplayName": TITLE,
        "LSMinimumSystemVersion": "15.0",  # as cvxopt's wheels require
        "CFBundleDocumentTypes": [
            {"LSItemContentTypes": [project], "CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner"},
            {"LSItemContentTypes": tables, "CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate"},
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": project,
                "UTTypeDescription": kind,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": ["svrlab"]},
            }
        ],
    }
