import os
import shutil
import subprocess
import sys

import pytest

from svr_lab.resources.packaging import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_menu_entry_names_the_moved_program_and_can_be_removed(tmp_path):
    folder, share = tmp_path / "é & 100% $x", tmp_path / "share"
    shutil.copytree(ROOT / "resources/packaging/linux", folder)
    shutil.copytree(ROOT / "resources/icons", folder / "_internal/resources/icons")
    settings = os.environ | {"XDG_DATA_HOME": str(share)}

    subprocess.run(["sh", folder / "add-to-menu.sh"], env=settings, check=True)
    entry = (share / "applications/svr-lab.desktop").read_text(encoding="utf-8").splitlines()
    assert [line for line in entry if line.startswith("Exec=")] == [rf'Exec="{tmp_path}/é & 100%% \\$x/svr-lab" %f']
    assert "*.svrlab" in (share / "mime/packages/svr-lab.xml").read_text()

    subprocess.run(["sh", folder / "add-to-menu.sh", "--remove"], env=settings, check=True)
    assert not list(share.rglob("svr-lab.*"))
