import numpy as np

from svr_lab import AutoSVR, load
from tests.engine.library.made import harvests
from tests.gui.driving import settle
from tests.gui.window.test_files import drop


def test_a_project_passes_from_python_to_the_window_and_back(window, tmp_path):
    (frame, y), path = harvests(30), tmp_path / "work.svrlab"
    (model := AutoSVR(kernel="linear", C=10, epsilon=0.1).fit(frame, y)).save(path)
    drop(window, path)
    assert window.document.dataset.table.names == (*frame, "yield")
    np.testing.assert_allclose(window.document.result.fit.fitted, model.predict(frame), atol=1e-9)

    window.document.change_settings(C=0.01)
    settle(window)
    window.files.save_to(path)
    settle(window)
    assert load(path).C == 0.01
    np.testing.assert_allclose(load(path).predict(frame), window.document.result.fit.fitted, atol=1e-9)
