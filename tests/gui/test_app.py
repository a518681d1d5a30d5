import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import json
from svr_lab.gui import app, jobs
print(json.dumps(app.Application().arguments()))
jobs.shut_down(60)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the window's own folders are set aside by XDG variables")
def test_qt_is_given_every_argument_so_that_cocoa_opens_none_of_them(tmp_path):
    (launcher := tmp_path / "svr-lab").write_text(SCRIPT)
    folders = {"XDG_CONFIG_HOME": tmp_path, "XDG_DATA_HOME": tmp_path, "PYTHONPATH": Path(__file__).parents[2]}
    command = [sys.executable, launcher, "données.csv", os.fsdecode(b"caf\xe9.csv")]
    given = json.loads(subprocess.check_output(command, env=os.environ | folders))
    assert {str(launcher), "données.csv"} <= set(given)
