"""Runs exported models in Python, through gcc and in LibreOffice."""

import ctypes
import io
import re
import runpy
import subprocess
import zipfile

from python_calamine import CalamineWorkbook

from svr_lab.engine.storage.exports.c_code import c_source
from svr_lab.engine.storage.exports.python_code import python_source

ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"""


def python_module(model, folder, doubts=None):
    (folder / "model.py").write_text(python_source(model, doubts), encoding="utf-8")
    return runpy.run_path(str(folder / "model.py"))


def by_name(model, x):
    def typed(heading, value):
        if not heading.levels or value != value:
            return value
        return heading.levels[int(value)] if value >= 0 else "unheard of"

    return [[typed(each, value) for each, value in zip(model.inputs, row, strict=True)] for row in x.tolist()]


def c_library(model, folder, doubts=None):
    (folder / "model.c").write_text(c_source(model, doubts), encoding="utf-8")
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, "model.c", "-o", "model.so", "-lm"], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "model.so"))


def c_function(model, folder, name="svr_predict", gives=ctypes.c_double):
    function = c_library(model, folder)[name]
    function.restype = gives
    return lambda row: function((ctypes.c_double * len(row))(*row))


def edited(workbook, *changes):
    """The workbook without its stored results, so that only its formulas can give the answers."""
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(content, "w") as new:
        for name in old.namelist():
            text = re.sub(r"</f><v>[^<]*</v>", "</f><v>0</v>", old.read(name).decode())
            for pattern, replacement in changes if name.endswith("sheet1.xml") else ():
                text = re.sub(pattern, replacement, text)
            new.writestr(name, text)
    return content.getvalue()


def recalculated_files(folder):
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *folder.glob("*.xlsx")]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    return list(folder.glob("out/*.xlsx"))


def recalculate(folder):
    """The Predict sheet of each workbook in a folder, by the file's stem."""
    return {
        path.stem: CalamineWorkbook.from_path(path).get_sheet_by_name("Predict", load_merged_cells=False).to_python()
        for path in recalculated_files(folder)
    }
