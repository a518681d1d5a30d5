import json
import shlex
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import set_cells
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.figures.styling import AxisStyling, Styling, plot_key
from svr_lab.engine.insight.detection import limits_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.storage.report.pictures import pictures
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.wording import number
from tests.engine.storage.made import FORMULA_NAME, KERNELS, MARKUP_NAME, fitted_project, planned_project, project_of

HTML, PDF = (next(each for each in FORMATS if each.key == key) for key in ("report", "report-pdf"))
SECTIONS = ["Data", "Settings, and why", "Validation", "Plots", "Methods", "Reproducing the fit"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.attributes, self.texts = [], {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.attributes += attrs
        self.texts.setdefault(tag, [])

    def handle_data(self, data):
        if data.strip():
            self.texts[self.lasttag].append(data)


def test_the_report_is_complete_and_its_command_reproduces_an_edited_fit(tmp_path, monkeypatch, capsys):
    dataset = generate(Recipe(rows=50))
    dataset = replace(dataset, table=set_cells(dataset.table, 7, {"y": 1.5}), left_out=frozenset({3, 4}))
    project = fitted_project(dataset, Settings(kernel="matern32", seed=3), validated=True)
    assert "my report.html.svrlab" in HTML.write(project, tmp_path / "my report.html")
    page, result = Page(tmp_path / "my report.html"), project.result
    assert page.texts["h2"] == SECTIONS
    assert number(result.validation.rmse, digits=4) in page.texts["td"]
    assert {*result.fit.model.plan.reasons, "Row numbers left out by choice: 3 and 4."} <= set(page.texts["li"])
    sources = [value for name, value in page.attributes if name in ("src", "href")]
    assert len(sources) >= 4
    assert all(source.startswith("data:") for source in sources)

    monkeypatch.chdir(tmp_path)
    program, *arguments = shlex.split(*page.texts["pre"])
    assert (program, main([*arguments, "--json", "--save", "again.svrlab"])) == ("svr-lab", 0)
    assert json.loads(capsys.readouterr().out)["validation_rmse"] == result.validation.rmse
    assert np.array_equal(open_project("again.svrlab").result.fit.fitted, result.fit.fitted)


@pytest.fixture(scope="module")
def awkward():
    project = planned_project(KERNELS["rbf"])
    return replace(project, pinned=(replace(project.result, name="</table><h1>"),))


def test_names_stay_text_in_html(awkward, tmp_path):
    HTML.write(awkward, tmp_path / "report.html")
    texts = Page(tmp_path / "report.html").texts
    assert not {"script", "b", "i", "r"} & texts.keys()
    assert {f"{FORMULA_NAME} (µm)", f"{MARKUP_NAME} (°C)", "</table><h1>"} <= set(texts["td"])


@pytest.mark.skipif(shutil.which("pdftotext") is None, reason="needs pdftotext")
def test_the_pdf_has_every_section_as_text(awkward, tmp_path):
    PDF.write(awkward, path := tmp_path / "report.pdf")
    text = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True).stdout.decode()
    assert {*SECTIONS, "svr-lab fit report.pdf.svrlab --no-validate"} <= set(map(str.strip, text.splitlines()))
    assert "<script>alert(1)</script>" in text


@pytest.mark.parametrize(
    ("x", "y", "settings", "expected"),
    [
        (np.arange(4.0), [0.04, 0.04, 0.1, 0.16], Settings(epsilon=0.1), "0 of 4"),
        (np.arange(8.0), np.full(8, 7.5), Settings(), "0 of 8"),
        (1.7e9 + np.arange(10), np.sin(np.arange(10) / 2), Settings(), "1700000000 to 1700000009"),
    ],
    ids=["no-support-vectors", "constant", "large-x"],
)
def test_unusual_fits_are_reported(tmp_path, x, y, settings, expected):
    HTML.write(project_of(x, y, settings, validated=True), tmp_path / "report.html")
    assert expected in Page(tmp_path / "report.html").texts["td"]


def test_the_copy_beside_a_report_never_replaces_an_earlier_one(awkward, tmp_path):
    HTML.write(awkward, tmp_path / "report.html")
    assert "report.html-2.svrlab" in HTML.write(replace(awkward, pinned=()), tmp_path / "report.html")
    assert open_project(tmp_path / "report.html.svrlab").pinned
    assert "report.html-2.svrlab" in Page(tmp_path / "report.html").texts["pre"][0]


def test_a_calibrations_report_has_its_limits_recoveries_and_unknowns(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.01, 12)
    standards = "".join(f"s,{row // 2},{1 + row // 2 + noise[row]}\n" for row in range(12))
    table = read_text(f"sample,conc,od\n{standards}<b>u,,3.49\n<b>u,,3.51\nv,,>5\n")
    project = fitted_project(Dataset(table, Roles("od", ("conc",))), Settings(), validated=True)
    HTML.write(project, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert page.texts["h2"] == [*SECTIONS[:3], "Calibration", "Unknowns", *SECTIONS[3:]]
    assert {"recovery (%)", "95% interval"} <= set(page.texts["th"])
    assert number(limits_of(project.result).detection) in page.texts["td"]
    _, mean, readings, _, found = page.texts["td"][page.texts["td"].index("<b>u") :][:5]
    assert (mean, readings, float(found)) == ("3.5", "2", pytest.approx(2.5, abs=0.02))


def test_the_methods_say_plainly_that_there_was_no_tube(tmp_path):
    project = fitted_project(generate(Recipe(rows=50)), Settings(slack=2))
    HTML.write(project, tmp_path / "report.html")
    assert "No tube was used (ε = 0), as is most efficient" in " ".join(Page(tmp_path / "report.html").texts["p"])


def test_the_fits_plots_keep_their_styling():
    project = fitted_project(generate(Recipe(rows=30)), Settings(kernel="rbf"))
    plain = pictures(project.result, project, Progress())[0].figure
    styling = Styling(plot_key("The fit", plain), "Mine", x=AxisStyling("Depth", -1, 1), grid=True)
    project = replace(project, presentation=project.presentation.with_styling(styling))
    curve, residuals = (each.figure for each in pictures(project.result, project, Progress())[:2])
    assert (plain.title, curve.title, curve.grid) == ("", "Mine", True)
    assert (curve.x.label, curve.x.limits) == (residuals.x.label, residuals.x.limits) == ("Depth", (-1, 1))
