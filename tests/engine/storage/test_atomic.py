import os
import subprocess
import sys
from pathlib import Path

import pytest

from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.atomic import atomic_file, write_text
from svr_lab.engine.storage.project_file import open_project
from tests.engine.storage.examples.make_example import FOLDER

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")

# Saves a project under a limit on file size. Past it a write fails as on a full disk, or the process is killed.
SAVE_UNDER_LIMIT = """
import resource, signal, sys
from dataclasses import replace
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project_file import open_project, save_project
path, limit, fate = sys.argv[1:]
project = open_project(path)
signal.signal(signal.SIGXFSZ, getattr(signal, fate))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
try:
    save_project(replace(project, settings=replace(project.settings, seed=5)), path)
except Refusal as refusal:
    sys.exit(str(refusal))
"""


@posix
@pytest.mark.parametrize("share", [0, 0.6, 0.9999])
@pytest.mark.parametrize("fate", ["SIG_IGN", "SIG_DFL"], ids=["disk-full", "killed"])
def test_a_save_that_is_cut_short_leaves_the_last_project_whole(tmp_path, share, fate):
    path, before = tmp_path / "work.svrlab", (FOLDER / "version-1.svrlab").read_bytes()
    path.write_bytes(before)
    command = [sys.executable, "-B", "-c", SAVE_UNDER_LIMIT, path, str(int(share * len(before))), fate]
    ended = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert path.read_bytes() == before
    assert open_project(path).result
    if fate == "SIG_DFL":
        assert ended.returncode < 0
    else:
        assert "could not be written" in ended.stderr
        assert list(tmp_path.iterdir()) == [path]


def test_an_error_in_the_writer_leaves_no_trace(tmp_path):
    write_text(tmp_path / "a", "old")
    with pytest.raises(ZeroDivisionError), atomic_file(tmp_path / "a") as stream:
        stream.write(b"new")
        raise ZeroDivisionError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["missing/a", "."])
def test_an_impossible_path_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="could not be written"):
        write_text(tmp_path / name, "text")


@posix
def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(pipe, "text")
        assert (reader.read(), pipe.is_fifo()) == (b"text", True)
