import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import save_project
from tests.engine.storage.made import project_of


@pytest.fixture(scope="module")
def project():
    return project_of([1, 2, 3, 4, 5], [1.0, 2.2, 2.9, 4.1, 5.0])


@pytest.fixture
def export(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_project(project, "fit.svrlab")
    save_project(replace(project, result=None), "unfitted.svrlab")
    return lambda key, output, source="fit.svrlab": main(["export", source, "--format", key, "--output", output])


@pytest.mark.parametrize(
    ("key", "output", "mark"),
    [
        ("python", "out", b"def predict(X)"),
        ("c", "out", b"double svr_predict(const double *x)"),
        ("xlsx", "out", b"xl/workbook.xml"),
        ("report", "out.html", b"<pre>svr-lab fit fit.svrlab"),
        ("report", "out.pdf", b"%PDF"),
        ("residuals", "out", b"row,x,y,prediction,residual"),
    ],
)
def test_each_format_writes_its_one_file(export, key, output, mark):
    assert export(key, output) == 0
    assert mark in Path(output).read_bytes()
    assert {path.name for path in Path().iterdir()} == {"fit.svrlab", "unfitted.svrlab", output}


@pytest.mark.parametrize(
    ("output", "source", "message"),
    [
        ("fit.svrlab", "fit.svrlab", "is a project"),
        ("unfitted.svrlab", "fit.svrlab", "is a project"),
        ("out.py", "unfitted.svrlab", "no fit yet"),
        ("missing/out.py", "fit.svrlab", "could not be written"),
    ],
)
def test_a_refusal_changes_no_file(export, capsys, output, source, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert export("python", output, source) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_table_of_formats_loads_no_heavy_library():
    code = "import sys, svr_lab.engine.cli.export\n"
    code += "print({'matplotlib', 'xlsxwriter', 'numba', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3]).strip() == b"set()"
