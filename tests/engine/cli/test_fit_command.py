import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVR, NuSVR

from svr_lab.engine.cli.app import main
from svr_lab.engine.storage.project_file import open_project


@pytest.fixture
def data(tmp_path):
    rng = np.random.default_rng(3)
    x = rng.standard_normal((70, 2))
    y = np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] + 0.15 * rng.standard_normal(70)
    path = tmp_path / "data.csv"
    columns = np.column_stack([x, rng.uniform(0.2, 2, 70), (y - y.mean()) / y.std()])
    np.savetxt(path, columns, delimiter=",", header="a,b,w,y", comments="")
    return path


@pytest.fixture
def fit(capsys, tmp_path):
    def run(source, flags=""):
        saved = tmp_path / "fit.svrlab"
        assert main(["fit", str(source), "--json", "--save", str(saved), *flags.split()]) == 0
        return json.loads(capsys.readouterr().out), open_project(saved).result.fit

    return run


def test_the_json_has_what_scripts_rely_on(fit, data):
    facts, fitted = fit(data)
    assert facts["rows"] == 70
    assert facts["support_vectors"] == fitted.support.sum()
    assert 0.05 < facts["noise_sigma"] < facts["validation_rmse"] < 0.6
    assert {"kernel", "C", "epsilon", "solver", "violation", "fit_seconds"} <= facts.keys()
    assert facts["notes"][0].startswith("Target: y. Inputs: a, b, w.")
    assert fit(data, "--no-validate")[0]["validation_rmse"] is None


@pytest.mark.parametrize("solver", ["qp", "auto"])
@pytest.mark.parametrize(
    ("flags", "peer"),
    [
        ("--kernel rbf --gamma 0.5 -C 3 --epsilon 0.1", SVR(gamma=0.5, C=3, epsilon=0.1)),
        ("--kernel rbf --gamma 0.5 -C 3 --epsilon 0", SVR(gamma=0.5, C=3, epsilon=0)),
        ("--kernel linear -C 1 --epsilon 0.2", SVR(kernel="linear", epsilon=0.2)),
        (
            "--kernel poly --degree 3 --gamma 0.3 --coef0 1 -C 2 --epsilon 0.1",
            SVR(kernel="poly", gamma=0.3, coef0=1, C=2),
        ),
        ("--kernel rbf --gamma 0.5 -C 3 --nu 0.4", NuSVR(gamma=0.5, C=3, nu=0.4)),
    ],
)
def test_unscaled_numbers_mean_what_they_do_in_libsvm(fit, data, flags, peer, solver):
    _, fitted = fit(data, f"{flags} --solver {solver} --tol 1e-6 --no-scale --no-validate --inputs a,b --weights w")
    samples = fitted.samples
    weights = samples.weights if isinstance(peer, SVR) else None
    if weights is None:  # LIBSVM's ν has another meaning with weights
        _, fitted = fit(data, f"{flags} --solver {solver} --tol 1e-6 --no-scale --no-validate --inputs a,b")
    expected = peer.set_params(tol=1e-8).fit(samples.x, samples.y, weights).predict(samples.x)
    np.testing.assert_allclose(fitted.model.predict(samples.x), expected, atol=1e-3)


POLY = "--no-validate --inputs a,b --kernel poly --gamma 0.5 --degree 3 --coef0 1 -C 1 --epsilon 0.1"
SPLINE = "--no-validate --inputs a,b --kernel spline --knots 20 -C 1 --nu 0.5"
OPEN_EPSILON = "--no-validate --inputs a,b --kernel rbf --gamma 0.5 -C 1 --noise gaussian"


@pytest.mark.parametrize(
    ("base", "flag"),
    [
        *(
            (POLY, flag)
            for flag in (
                *("--gamma 2", "--degree 2", "--coef0 0", "-C 0.01", "--epsilon 0.7", "--slack 2", "--no-scale"),
                *("--weights w", "--errors w", "--inputs a", "--target w"),
            )
        ),
        (SPLINE, "--knots 3"),
        (SPLINE, "--nu 0.1"),
        (OPEN_EPSILON, "--noise laplace"),
        (OPEN_EPSILON, "--kernel laplacian"),
    ],
)
def test_no_flag_is_ignored(fit, data, base, flag):
    assert np.abs(fit(data, base)[1].fitted - fit(data, f"{base} {flag}")[1].fitted).max() > 1e-3


def test_the_same_file_and_settings_give_identical_results(fit, data):
    (facts, first), (again, second) = fit(data), fit(data)
    np.testing.assert_array_equal(first.fitted, second.fitted)
    assert facts | {"fit_seconds": 0} == again | {"fit_seconds": 0}


def test_the_error_shown_is_that_of_the_predictions_in_the_targets_units(fit, tmp_path, capsys):
    x = np.linspace(0, 10, 40)
    y = 1000 + x + 0.3 * np.random.default_rng(0).standard_normal(40)
    np.savetxt(table := tmp_path / "offset.csv", np.column_stack([x, y]), delimiter=",", header="x,y", comments="")
    facts, _ = fit(table, "--epsilon 0.2")
    main(["predict", str(tmp_path / "fit.svrlab"), str(table)])
    predicted = np.array([float(row["prediction"]) for row in csv.DictReader(capsys.readouterr().out.splitlines())])
    assert facts["epsilon"] == 0.2
    assert facts["training_rmse"] == pytest.approx(np.sqrt(np.mean((y - predicted) ** 2)), rel=1e-4)
    assert 0.2 < facts["training_rmse"] < 0.4


def test_a_project_is_refitted_with_its_own_settings_and_any_given_on_top(fit, data, tmp_path):
    _, first = fit(data, POLY)
    project = tmp_path / "fit.svrlab"
    np.testing.assert_array_equal(fit(project, "--no-validate")[1].fitted, first.fitted)
    facts, _ = fit(project, "--no-validate --kernel rbf --nu 0.3")
    assert (facts["kernel"], facts["gamma"], facts["C"], facts["nu"], facts["inputs"]) == (
        "rbf",
        0.5,
        1,
        0.3,
        ["a", "b"],
    )


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (None, "", "bad.csv"),
        ("", "", "empty"),
        ("x,y\n1,a\n2,b\n3,c\n", "--target y", "text"),
        ("x,y\n1,2\n2,inf\n3,4\n", "", "infinite"),
        ("x,y\n1,2\n", "", "2 usable rows"),
        ("x,y\n1,2\n2,3\n", "--epsilon -1", "ε"),
        ("x,y\n1,2\n2,3\n", "-C -1", "C must"),
        ("x,y\n1,2\n2,3\n", "-C nan", "C must"),
        ("x,y\n1,2\n2,3\n", "--epsilon 1 --nu 0.5", "either"),
        ("x,y\n1,2\n2,3\n", "--kernel rbf --knots 5", "knots"),
        ("x,y\n1,2\n2,3\n", "--kernel cubic", "cubic"),
        ("x,y\n1,2\n2,3\n", "--target z", "“z”"),
        ("x,w,y\n1,1,2\n2,-1,3\n", "--weights w", "negative weight in row 2"),
        ("x,y\n" + "1,2\n2,3.5\n" * 15_000, "--solver qp --kernel rbf --gamma 1 -C 1 --epsilon 0.1", "QP"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_one_sentence_and_status_2(tmp_path, capsys, content, flags, cause):
    path = tmp_path / "bad.csv"
    if content is not None:
        path.write_text(content)
    assert main(["fit", str(path), *flags.split()]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.count("\n") == 1
    assert cause in printed.err


def test_saving_never_overwrites_the_table(data, capsys):
    before = data.read_bytes()
    assert main(["fit", str(data), "--save", str(data)]) == 2
    assert data.read_bytes() == before


def test_fitting_never_loads_qt(data):
    code = f"import sys; from svr_lab.engine.cli.app import main; main(['fit', {str(data)!r}])\n"
    code += "print('PySide6' in sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], capture_output=True, check=True)
    assert ran.stdout.split()[-1] == b"False"
