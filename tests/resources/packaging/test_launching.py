import shutil
import signal
import subprocess
import sys

import pytest

from svr_lab.resources.packaging import ROOT, launch

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")

# It answers questions about its version as that Python would, and prints its name in place of starting the program.
STAND_IN = """#!/bin/sh
[ "$1" = -c ] || {{ echo {name}; exit; }}
exec "{real}" -c "import sys; sys.version_info, sys.abiflags = (3, {minor}, 0), '{flags}'; $2"
"""


@pytest.mark.parametrize(
    ("installed", "wanted", "chosen"),
    [
        ({"python3": "15", "python3.13": "13"}, "", "python3.13"),
        ({"python3": "12", "python3.14": "14"}, "", "python3"),
        ({"python3": "14t", "python3.11": "11"}, "", "python3.11"),
        ({"python3": "9", "python3.12": "12"}, "", "python3.12"),
        ({"python3": "15"}, "", "python3"),
        ({"python3": "12", "mine": "15"}, "mine", "mine"),
        ({"python3": "10"}, "", ""),
    ],
)
def test_run_prefers_a_python_for_which_there_are_wheels(tmp_path, installed, wanted, chosen):
    for tool in ("dirname", "readlink"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    for name, version in installed.items():
        minor, flags = version.rstrip("t"), version.lstrip("0123456789")
        (tmp_path / name).write_text(STAND_IN.format(name=name, real=sys.executable, minor=minor, flags=flags))
        (tmp_path / name).chmod(0o755)
    script = shutil.copy(ROOT / "run", tmp_path)
    done = subprocess.run([script], env={"PATH": str(tmp_path), "PYTHON": wanted}, capture_output=True, text=True)
    assert (done.stdout.strip(), done.returncode) == (chosen, 0 if chosen else 2)


def test_on_windows_a_task_is_left_to_end_by_itself_after_ctrl_c(monkeypatch):
    task = "import os, signal, time; os.kill(os.getppid(), signal.SIGINT); time.sleep(0.5); raise SystemExit(7)"
    monkeypatch.setattr(launch.environment, "PYTHON", sys.executable)
    monkeypatch.setattr(sys, "platform", "win32")
    handler = signal.getsignal(signal.SIGINT)
    try:
        with pytest.raises((SystemExit, KeyboardInterrupt)) as ended:
            launch._become("-c", task)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert ended.value.args == (7,)
