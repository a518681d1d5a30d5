import ctypes
import runpy
import shutil
import subprocess

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from svr_lab.engine.batches.batch import key_of
from svr_lab.engine.batches.fitting import fit_batch
from svr_lab.engine.batches.members import arranged
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.intervals import interval
from tests.engine.batches.tables import SLOPES, plates, read
from tests.engine.storage.exports import runners

DOSE = np.array([[2.0]])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    table = read_table(plates(tmp_path_factory.mktemp("plates") / "plates.csv", rows=8))
    dataset, batch = arranged(Dataset(table, Roles("mass", ("dose",))), ("od, raw", "mass"), "plate")
    settings = Settings(kernel="rbf", gamma=0.1, C=100.0)
    batch = fit_batch(dataset, settings, batch, Progress())
    return Project(dataset, settings, batch=batch).opening(batch.results[0])


def export(project, key, path):
    next(each for each in FORMATS if each.key == key).write(project, path)
    return path


def expected(result, x=DOSE):
    return [*result.fit.model.predict(x), *np.ravel(interval(result, x, 0.95))]


def test_python_sends_each_row_to_its_groups_model(project, tmp_path):
    module = runpy.run_path(str(export(project, "python", tmp_path / "models.py")))
    rows = [[2.0, plate] for plate in (*SLOPES, "Z")]
    with pytest.warns(UserWarning, match="no model of .* for plate = 'Z'"):
        found, limits = module["predict"](rows), module["predict_interval"](rows)
    assert np.isnan(found[3]).all() and "no model" in module["notes"](rows)[3][0]
    for place, result in enumerate(project.batch.results):
        cell = (place % 3, place // 3)
        assert [found[cell], *limits[cell]] == pytest.approx(expected(result), rel=1e-3)
    assert module["predict"]({"plate": ["B"], "dose": [2]})[0] == pytest.approx([4, 9], abs=0.15)


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_c_finds_each_fit_by_name(project, tmp_path):
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, export(project, "c", tmp_path / "m.c"), "-o", tmp_path / "m.so", "-lm"], check=True)
    library, (x, lower, upper) = ctypes.CDLL(str(tmp_path / "m.so")), ((ctypes.c_double * 1)(2) for _ in range(3))
    library.svr_predict_with.restype = ctypes.c_double
    for result in project.batch.results:
        fit = library.svr_fit(*(text.encode() for text in key_of(result)))
        library.svr_interval_with(fit, x, lower, upper)
        assert [library.svr_predict_with(fit, x), *lower, *upper] == pytest.approx(expected(result), rel=1e-3)
    assert np.isnan(library.svr_predict_with(library.svr_fit(b"mass", b"Z"), x))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_workbook_has_working_formulas_for_each_fit(project, tmp_path):
    path = export(project, "xlsx", tmp_path / "m.xlsx")
    path.write_bytes(runners.edited(path.read_bytes()))
    book = CalamineWorkbook.from_path(runners.recalculated_files(tmp_path)[0])
    for number, result in enumerate(project.batch.results, 1):
        dose, *found = book.get_sheet_by_name(f"Predict_fit{number}", load_merged_cells=False).to_python()[1][:4]
        assert found == pytest.approx(expected(result, np.array([[dose]])), rel=1e-3)


def test_the_rows_and_the_report_cover_every_fit(project, tmp_path):
    rows = read(export(project, "residuals", tmp_path / "r.csv").read_text("utf-8-sig"))
    assert len(rows) == 48
    for row in rows:
        assert float(row[row["fit_target"]]) - float(row["prediction"]) == pytest.approx(float(row["residual"]))
    page = export(project, "report", tmp_path / "r.html").read_text("utf-8")
    assert page.count("<img") == 6 and page.count(": Methods</h2>") == 6 and "No fit for mass, plate = D" in page


@pytest.mark.parametrize(
    ("key", "activity"), [("report", "Drawing the report"), ("python", "Writing the model"), ("c", "Writing the model")]
)
def test_an_export_reports_each_fit_and_can_be_stopped_between_them(project, tmp_path, key, activity):
    form, heard = next(each for each in FORMATS if each.key == key), []
    form.write(project, tmp_path / "whole", Progress(lambda *said: heard.append(said)))
    assert len({done for done, text in heard if text == activity}) == len(project.batch.results)
    progress = Progress(lambda _, text: text == activity and progress.stop())
    with pytest.raises(Stopped):
        form.write(project, tmp_path / "stopped", progress)
    assert not (tmp_path / "stopped").exists()


def test_unfinished_fits_are_not_exported_as_if_they_were_all(project, tmp_path):
    unfinished = Project(project.dataset, project.settings, project.result, batch=project.batch.unfitted())
    with pytest.raises(Refusal, match="finish the fitting"):
        export(unfinished, "python", tmp_path / "m.py")
