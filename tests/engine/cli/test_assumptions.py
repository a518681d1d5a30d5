import json

import numpy as np
import pytest
from sklearn.svm import SVR

from svr_lab.engine.cli.app import main
from svr_lab.engine.cli.column_lists import expanded
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.svr.settings import UNBOUNDED, Settings
from svr_lab.resources.packaging import ROOT
from tests.engine.storage.made import spectra_dataset

STANDARDS = ROOT / "resources/samples/standard-curve.csv"
DOSE = "Concentration (pg/mL)"


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "fit.svrlab"


@pytest.fixture
def fit(capsys, saved):
    def run(source, *flags):
        assert main(["fit", str(source), "--json", "--no-validate", "--save", str(saved), *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def plant(tmp_path):
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(1, 3, (3, 40))
    y = a - b + 0.05 * rng.standard_normal(40)
    rows = (f"{a[i]},{b[i]},{c[i]},{'pq'[i % 2]},{y[i]}\n" for i in range(40))
    (tmp_path / "plant.csv").write_text("a,b,c,site,y\n" + "".join(rows))
    return tmp_path / "plant.csv"


def test_the_json_says_what_was_found(fit):
    facts = fit(STANDARDS)
    assert (facts["specimens"], facts["specimen_kind"]) == (10, "replicates")
    assert facts["scatter_within"] > 0
    assert facts["monotone"] == {DOSE: "up"}
    assert facts["range"] == [0, None]
    assert (facts["censored_below"], facts["censored_above"]) == (3, 0)
    assert facts["noise_growth"] == "proportional"


def test_the_text_names_the_shape_and_what_was_held_out(capsys):
    assert main(["fit", str(STANDARDS)]) == 0
    shape, _, accuracy, *_ = capsys.readouterr().out.splitlines()
    assert shape.startswith("S-curve")
    assert accuracy.startswith("On unseen specimens")


def test_every_flag_is_used_saved_and_put_back_on_auto(fit, saved):
    flags = {"--specimens": "rows", "--monotone": "no", "--log": "1", "--noise-growth": "constant", "--range": "no"}
    facts = fit(STANDARDS, *(word for pair in flags.items() for word in pair))
    found = [facts[key] for key in ("specimens", "monotone", "noise_growth", "range")]
    assert found == [30, {}, "constant", [None, None]]
    assert DOSE in facts["log"]
    given = Settings(specimens="rows", monotone=(("", "no"),), log=(DOSE,), proportional=False, range=UNBOUNDED)
    fit(saved)
    assert open_project(saved).settings == given
    fit(saved, *(word for flag in flags for word in (flag, "auto")))
    assert open_project(saved).settings == Settings()


@pytest.mark.parametrize(
    ("text", "ends"),
    [("-5:5", [-5, 5]), ("-.5e1:", [-5, None]), (":7,5", [None, 7.5]), ("−4:4", [-4, 4]), ("-inf:9", [None, 9])],
)
def test_a_range_is_read_as_people_type_it(fit, plant, text, ends):
    assert fit(plant, "--kernel", "linear", "--range", text)["range"] == ends


def test_directions_add_up_and_follow_the_inputs(fit, plant, saved):
    assert fit(plant, "--monotone", "b=down", "--monotone", "up")["monotone"] == {"a": "up", "b": "down", "c": "up"}
    assert fit(saved, "--monotone", "c=auto", "--log", "a-b")["monotone"] == {"a": "up", "b": "down"}
    fit(saved, "--inputs", "2-3")
    assert open_project(saved).settings == Settings(monotone=(("b", "down"),), log=("b",))
    fit(saved, "--target", "a")
    assert open_project(saved).settings == Settings(log=("b",))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--monotone d=up", "no column named “d”"),
        ("--monotone y=up", "“y” is not an input"),
        ("--monotone site=up", "“site” holds categories"),
        ("--monotone up --inputs site", "Every input holds categories"),
        ("--monotone a=sideways", "not “a=sideways”"),
        ("--log site", "“site” holds categories"),
        ("--log y", "“y” can't have a logarithmic scale"),
        ("--log c --inputs a", "“c” is neither an input nor the target"),
        ("--log 2-9", "columns 1-5"),
        ("--range 5", "LOW:HIGH"),
        ("--range a:b", "LOW:HIGH"),
        ("--range 5:-5", "from low to high"),
        ("--range 1000:", "outside the range"),
        ("--specimens rows --group site", "“site” already says"),
        ("--noise-growth constant --errors c", "error bars in “c”"),
    ],
)
def test_what_cannot_be_meant_is_refused_in_one_sentence(capsys, plant, flags, cause):
    assert main(["fit", str(plant), *flags.split()]) == 2
    (sentence,) = capsys.readouterr().err.splitlines()
    assert cause in sentence


def test_a_name_comes_before_a_range_of_names_and_that_before_places():
    names = ("id", "1", "2", "3", "1-2", "x-ray")
    assert expanded(["1-2"], names) == ("1-2",)
    assert expanded(["1-3", "x-ray"], names) == ("1", "2", "3", "x-ray")
    assert expanded(["3-x-ray"], names) == ("3", "1-2", "x-ray")
    assert expanded(["4-6", "6"], names) == ("3", "1-2", "x-ray")


def test_categories_take_ranges(fit, saved, tmp_path):
    rows = "".join(f"{i % 2},{i % 3},{np.sin(i)},{i % 3 + np.sin(i)}\n" for i in range(24))
    (tmp_path / "codes.csv").write_text("p,q,x,y\n" + rows)
    fit(tmp_path / "codes.csv", "--categories", "1-2", "--kernel", "linear")
    kinds = [heading.kind for heading in open_project(saved).result.fit.samples.inputs]
    assert kinds == ["category", "category", "number"]


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize(
    ("flags", "own"), [("--gamma 0.3 --coef0 1", {"gamma": 0.3, "coef0": 1}), ("--gamma 0.3", {"gamma": 0.3}), ("", {})]
)
def test_an_unscaled_polynomial_keeps_a_constant_column_as_scikit_learn_does(fit, saved, tmp_path, flags, own, refit):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.standard_normal(50), np.full(50, 2.0), rng.standard_normal(50)])
    y, source = np.sin(x[:, 0]) + x[:, 2] + 0.1 * rng.standard_normal(50), tmp_path / "constant.csv"
    np.savetxt(source, np.column_stack([x, y]), delimiter=",", header="a,k,b,y", comments="")
    if refit:
        assert fit(source)["inputs"] == ["a", "b"]
    fit(saved if refit else source, *f"--no-scale --kernel poly -C 2 --epsilon 0.1 --tol 1e-7 {flags}".split())
    expected = SVR(kernel="poly", C=2, epsilon=0.1, tol=1e-9, **own).fit(x, y).predict(x)
    assert open_project(saved).result.fit.fitted == pytest.approx(expected, abs=1e-3)


def test_an_unscaled_polynomial_has_no_coef0_whether_or_not_epsilon_is_given(fit, plant):
    for flags in ((), ("--epsilon", "0.1")):
        assert fit(plant, "--no-scale", "--kernel", "poly", "-C", "1", *flags)["coef0"] == SVR().coef0


@pytest.fixture
def spectra(tmp_path):
    table = spectra_dataset(30, channels=25, gaps=0.01).table
    cells = np.column_stack([column.values for column in table.columns])
    np.savetxt(tmp_path / "nir.csv", cells, delimiter=",", header=",".join(table.names), comments="")
    return tmp_path / "nir.csv"


def test_a_spectrum_is_found_declared_denied_and_put_back_on_auto(fit, spectra, saved):
    facts = fit(spectra)
    assert (facts["rows"], len(facts["spectrum"]["channels"])) == (30, 25)
    assert facts["empty_cells"] == spectra.read_text().count("nan") > 0
    assert fit(saved, "--spectrum", "1110 nm-1200 nm")["spectrum"]["channels"] == facts["inputs"][2:12]
    assert fit(saved, "--inputs", "1-8")["spectrum"]["channels"] == facts["inputs"][2:8]
    assert fit(spectra, "--spectrum", "no")["spectrum"] is None
    assert fit(saved, "--spectrum", "auto")["spectrum"] == facts["spectrum"]


@pytest.mark.parametrize(("columns", "cause"), [("2-4", "at least 5 channels"), ("20-27", "“y” is not an input")])
def test_what_cannot_be_a_spectrum_is_refused(spectra, capsys, columns, cause):
    assert main(["fit", str(spectra), "--spectrum", columns]) == 2
    assert cause in capsys.readouterr().err
