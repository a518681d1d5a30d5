import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from svr_lab.engine import __version__
from svr_lab.main import is_for_command_line
from svr_lab.resources.packaging import ROOT


def python(*arguments, cwd, path=""):
    settings = os.environ | {"PYTHONPATH": str(path)}
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=settings, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("argv", [["fit", "a.csv"], ["theory"], ["--help"], ["-h"], ["--version"]])
def test_commands_go_to_the_command_line(argv):
    assert is_for_command_line(argv)


@pytest.mark.parametrize("argv", [[], ["fit.csv"], ["a.svrlab", "fit"], ["--smoke-test"]])
def test_anything_else_goes_to_the_window(argv):
    assert not is_for_command_line(argv)


def test_a_command_never_loads_qt(tmp_path):
    done = python("-X", "importtime", ROOT / "main.py", "generate", "--output", "made.csv", cwd=tmp_path)
    assert done.returncode == 0
    assert (tmp_path / "made.csv").exists()
    assert "numpy" in done.stderr
    assert "PySide6" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_is_refused_in_one_sentence(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    done = python(ROOT / "main.py", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith("There is no display")
    assert done.stderr.count("\n") == 1


def test_choosing_what_to_set_up_needs_no_installed_library():
    script = "import svr_lab.resources.packaging.launch as launch; print(launch.is_for_command_line(['fit']))"
    assert python("-S", "-c", script, cwd=ROOT).stdout == "True\n"


def test_the_wheel_works_outside_the_checkout_beside_another_package_named_engine(tmp_path):
    assert python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT).returncode == 0
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir()} == {"svr_lab", f"svr_lab-{__version__}.dist-info"}
    assert (site / "svr_lab/resources/samples/samples.json").exists()
    (site / "engine").mkdir()
    (site / "engine/__init__.py").write_text("raise SystemExit('the wrong engine')")
    (tmp_path / "line.csv").write_text("x,y\n" + "".join(f"{x},{3 * x + 1}\n" for x in range(10)))

    start = "from svr_lab import main; print(main.__file__); raise SystemExit(main.main())"
    fit = ("fit", "line.csv", "--kernel", "linear", "-C", "100", "--epsilon", "0", "--no-validate", "--json")
    done = python("-c", start, *fit, cwd=tmp_path, path=site)
    assert done.returncode == 0, done.stderr
    source, facts = done.stdout.split("\n", 1)
    assert Path(source).is_relative_to(site)
    assert json.loads(facts)["rows"] == 10
    assert json.loads(facts)["training_rmse"] < 1e-6

    assert (site / "svr_lab/py.typed").exists()
    script = "from svr_lab import SVR; print(*SVR(kernel='linear', epsilon=0, C=9).fit([[0], [1]], [1, 4]).coef_[0])"
    assert float(python("-c", script, cwd=tmp_path, path=site).stdout) == pytest.approx(3)


def test_a_command_leaves_no_blas_threads_to_spin(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    script = (
        "from svr_lab.main import main; main(); from threadpoolctl import threadpool_info; "
        "print({pool['num_threads'] for pool in threadpool_info() if pool['internal_api'] == 'openblas'} - {1})"
    )
    done = python("-c", script, "theory", cwd=tmp_path, path=ROOT)
    assert done.stdout.splitlines()[-1] == "set()"
