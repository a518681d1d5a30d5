import io
import os
import sys

import pytest

from svr_lab.resources.packaging import system_packages
from svr_lab.resources.packaging.errors import SetUpError
from svr_lab.resources.packaging.system_packages import Package

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems need no packages")

ABSENT = Package("libabsent.so.1", "libabsent1")
PRESENT = Package("libm.so.6", "libc6")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Leave nothing on the PATH but a shell and stand-ins that log how they were called."""

    def make(*programs, user, status=0):
        (tmp_path / "sh").symlink_to("/bin/sh")
        for name in programs:
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{tmp_path}/log"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(sys, "stdin", io.StringIO())
        return tmp_path / "log"

    return make


def test_x11_libraries_are_missing_only_for_an_x11_window(monkeypatch):
    monkeypatch.setattr(system_packages, "QT_LIBRARIES", (PRESENT,))
    monkeypatch.setattr(system_packages, "X11_LIBRARIES", (PRESENT, ABSENT))
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert system_packages.missing_for_window() == [ABSENT]
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert system_packages.missing_for_window() == []


def test_root_gets_the_packages_installed(machine):
    log = machine("apt-get", user=0)
    system_packages.install([ABSENT])
    assert "apt-get install --yes --no-install-recommends libabsent1" in log.read_text()


def test_without_a_terminal_sudo_is_not_left_waiting_for_a_password(machine):
    log = machine("apt-get", "sudo", user=1000, status=1)
    with pytest.raises(SetUpError, match="libabsent1"):
        system_packages.install([ABSENT])
    assert log.read_text().startswith("sudo --non-interactive")


@pytest.mark.parametrize(
    ("programs", "advice"),
    [
        (["apt-get"], 'su - -c "apt-get update && apt-get install --yes --no-install-recommends libabsent1"'),
        (["dnf", "sudo"], "sudo sh -c \"dnf install 'libabsent.so.1()(64bit)'\""),
        ([], "libabsent.so.1"),
    ],
)
def test_anyone_else_is_told_what_to_install(machine, programs, advice):
    log = machine(*programs, user=1000)
    with pytest.raises(SetUpError) as error:
        system_packages.install([ABSENT])
    assert advice in str(error.value)
    assert not log.exists()
