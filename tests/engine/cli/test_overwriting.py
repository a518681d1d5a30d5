import errno
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import xlsxwriter

from svr_lab.engine.cli import fit, generate
from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import open_project, save_project

ROWS = [(x / 4, round(x * x / 16 + 0.1 * (x % 3), 3)) for x in range(20)]
QUICKLY = "--kernel rbf --gamma 1 -C 1 --epsilon 0.1 --no-validate"
WRITERS = [
    "generate --output",
    "predict work.svrlab new.csv --output",
    "experiment location --trials 2 --output",
    "export work.svrlab --format python --output",
    "export work.svrlab --format data --output",
]


def run(line):
    return main(line.split())


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(capsys):
    def check(line):
        before = files()
        capsys.readouterr()
        assert run(line) == 2
        assert files() == before
        (sentence,) = capsys.readouterr().err.splitlines()
        assert "--force" in sentence
        return sentence

    return check


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    (lab := tmp_path / "lab").mkdir()
    monkeypatch.chdir(lab)
    Path("measured.csv").write_text("x,y\n" + "".join(f"{x:.2f},{y}\n" for x, y in ROWS))
    Path("new.csv").write_text("x\n1\n")
    assert run(f"fit measured.csv {QUICKLY} --save work.svrlab") == 0
    return lab


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(("name", "cause"), [("work.svrlab", "is a project"), ("measured.csv", "was read from")])
def test_a_project_and_its_source_are_replaced_only_by_force(refused, writer, name, cause):
    before = Path(name).read_bytes()
    assert cause in refused(f"{writer} {name}")
    assert run(f"{writer} {name} --force") == 0
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize("writer", WRITERS)
def test_a_script_replaces_its_own_output(writer):
    assert [run(f"{writer} out.csv") for _ in range(2)] == [0, 0]


def test_a_script_replaces_the_tables_that_it_makes_and_fits():
    for function in ("sinc", "friedman", "sine"):
        assert run(f"generate --function {function} --rows 30 --output made.csv") == 0
        assert run(f"fit made.csv {QUICKLY} --save made.svrlab") == 0
        for kind in ("data", "residuals"):
            assert run(f"export work.svrlab --format {kind} --output {kind}.csv") == 0
            assert run(f"fit {kind}.csv --target y --inputs x {QUICKLY} --save {kind}.svrlab") == 0


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_no_other_name_gets_past_the_guard(refused):
    Path("soft.csv").symlink_to("measured.csv")
    Path("hard.csv").hardlink_to("measured.csv")
    shutil.copy("work.svrlab", "renamed-1.png")
    for name in ("soft.csv", "hard.csv", "../lab/measured.csv", "renamed-1.png"):
        refused(f"export work.svrlab --format c --output {name}")
    refused("experiment figure1 --trials 1 --rows 20 --plot renamed.png")


def test_a_workbook_is_not_replaced_by_its_model(refused):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([("x", "y"), *ROWS]):
            sheet.write_row(place, 0, row)
    assert run(f"fit book.xlsx {QUICKLY} --save book.svrlab") == 0
    assert run("fit book.svrlab --no-validate --save again.svrlab") == 0
    assert open_project("again.svrlab").source == str(Path("book.xlsx").absolute())
    refused("export again.svrlab --format xlsx --output book.xlsx")


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_the_source_is_known_in_a_folder_that_was_moved_or_copied(refused, lab, monkeypatch, carry):
    monkeypatch.chdir(lab.parent)
    carry(lab, "elsewhere")
    refused("export elsewhere/work.svrlab --format data --output elsewhere/measured.csv")
    refused("generate --output elsewhere/measured.csv")


def test_a_project_that_knows_only_its_tables_name_protects_that_but_not_its_own_exports(refused):
    save_project(replace(open_project("work.svrlab"), source=""), "work.svrlab")
    for folder in ("raw", "data", "predictions"):
        Path(folder).mkdir()
    shutil.copy("measured.csv", "raw")
    refused("export work.svrlab --format data --output measured.csv")
    refused("export work.svrlab --format data --output raw/measured.csv")
    for kind in ("data", "predictions") * 2:
        assert run(f"export work.svrlab --format {kind} --output {kind}/measured.csv") == 0


def test_saving_replaces_a_table_only_by_force(refused):
    assert "not a project" in refused(f"fit measured.csv {QUICKLY} --save new.csv")
    assert run(f"fit measured.csv {QUICKLY} --save new.csv --force") == 0
    assert open_project("new.csv").result


def test_a_project_that_is_saved_during_the_fit_is_kept(monkeypatch, capsys):
    real, project = fit.auto_fit, open_project("work.svrlab")

    def fit_while_a_window_saves(*arguments):
        save_project(replace(project, pinned=(project.result,)), "work.svrlab")
        return real(*arguments)

    monkeypatch.setattr(fit, "auto_fit", fit_while_a_window_saves)
    assert run("fit work.svrlab --no-validate --save work.svrlab") == 2
    assert "was changed" in capsys.readouterr().err
    assert open_project("work.svrlab").pinned
    assert run("fit measured.csv --no-validate --save work.svrlab --force") == 0
    assert not open_project("work.svrlab").pinned


def test_a_closed_pipe_on_windows_ends_the_command_quietly(monkeypatch, capfd):
    def write_to_a_closed_pipe(args):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(generate, "run", write_to_a_closed_pipe)
    with Path("out").open("w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        capfd.readouterr()
        assert run("generate --output x.csv") == 0
    assert capfd.readouterr().err == ""
