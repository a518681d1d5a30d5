import numpy as np
import pytest
from PySide6.QtCore import QSettings

from svr_lab.gui import jobs
from svr_lab.gui.window.main_window import MainWindow
from tests.gui.driving import settle


@pytest.fixture
def open_window(qapp, tmp_path):
    qapp.setOrganizationName("svr-lab-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    windows = []

    def make():
        windows.append(MainWindow(tmp_path))
        windows[-1].showNormal()
        windows[-1].resize(1280, 690)
        settle(windows[-1])
        return windows[-1]

    yield make
    for window in windows:
        window.close_unasked()
        window.close()
        window.deleteLater()
    jobs.shut_down(60)
    qapp.processEvents()


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def table_file(tmp_path):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 3, (80, 3))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + 0.1 * rng.standard_normal(80)
    path = tmp_path / "plant.csv"
    np.savetxt(path, np.column_stack([x, y]), delimiter=",", header="flow,heat,<b>spare</b>,yield", comments="")
    return path
