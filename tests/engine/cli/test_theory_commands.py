import json

import numpy as np
import pytest

from svr_lab.engine.cli.app import main
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import draw
from svr_lab.engine.theory.noise_spec import NoiseSpec


def as_json(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_generate_passes_on_every_flag_and_keeps_every_digit(tmp_path):
    flags = "--function chirp --noise student-t --shape 4 --sigma 0.5 --outliers 0.1 --rows 30 --seed 7"
    assert main(["generate", *flags.split(), "--output", str(tmp_path / "a.csv")]) == 0
    expected = np.column_stack(draw(Recipe("chirp", NoiseSpec("student-t", 4), 0.5, 0.1, 30, 7)))
    assert (tmp_path / "a.csv").read_text().startswith("x,y\n")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1), expected)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--noise gaussian", (0.612003, 0.809826, 0.540536)),
        ("--noise laplace --slack 2", (0, 0.5, 1)),
        ("--noise polynomial --shape 4", (1.358304, 0.726357, 0.189830)),
        ("--density exp(-x^4)", (1.358304, 0.726357, 0.189830)),
        ("--noise uniform", (3**0.5, None, 0)),
        ("--tau 0", (0, 2 / np.pi, 1)),
        ("--noise uniform --tau 5", (5, None, 0)),
    ],
)
def test_theory(capsys, flags, expected):
    found = as_json(capsys, f"theory {flags}")
    assert (found["tau"], found["efficiency"], found["nu"]) == pytest.approx(expected, abs=1e-6)


def test_theory_shows_the_printed_value_beside_the_right_one(capsys):
    assert main(["theory"]) == 0
    assert "prints 0.6166 for the best ε/σ; its definitions give 0.612003" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("figure1", {"epsilon", "l1", "l2", "best_epsilon", "best_epsilon_interval", "fits", "seconds"}),
        ("figure2", {"sigma", "best_epsilon", "slope", "slope_interval", "seconds"}),
        ("location", {"tau", "efficiency", "theory", "mean", "median", "seconds"}),
    ],
)
def test_even_one_trial_gives_strict_json_a_table_and_a_plot(capsys, tmp_path, monkeypatch, name, keys):
    monkeypatch.chdir(tmp_path)
    found = as_json(capsys, f"experiment {name} --trials 1 --rows 20 --output a.csv --plot a.svg")
    assert keys <= found.keys()
    table = np.genfromtxt("a.csv", delimiter=",", names=True)
    assert table[table.dtype.names[0]].tolist() == found[table.dtype.names[0]]
    assert len(list(tmp_path.glob("a*.svg"))) == (3 if name == "figure1" else 1)


def test_every_flag_of_an_experiment_changes_its_result(capsys):
    changes = [
        "",
        "--function friedman",
        "--formula x^2",
        "--noise logistic",
        "--sigma 0.3",
        "--outliers 0.2",
        "--rows 21",
    ]
    changes += [
        "--seed 1",
        "--kernel rbf",
        "--kernel rbf --gamma 2",
        "--degree 2",
        "--knots 7",
        "--slack 2",
        "--trials 3",
    ]
    curves = {str(as_json(capsys, f"experiment figure1 --trials 2 --rows 20 {flags}")["l1"]) for flags in changes}
    assert len(curves) == len(changes)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("theory --noise student-t --shape 2", "degrees of freedom"),
        ("theory --noise gaussian --shape 2", "--shape"),
        ("theory --noise formula", "--density"),
        ("theory --density sin(x)", "negative"),
        ("theory --tau -1", "ε/σ"),
        ("generate --rows 0 --output a.csv", "rows"),
        ("generate --function sine --formula x --output a.csv", "not both"),
        ("generate --output missing/a.csv", "a.csv"),
        ("experiment figure1 --trials 0", "trial"),
        ("experiment figure1 --gamma 2", "γ"),
        ("experiment figure1 --threads 0", "threads"),
        ("experiment location --kernel rbf", "--kernel"),
    ],
)
def test_refusals(capsys, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    out, err = capsys.readouterr()
    assert cause in err and err.count("\n") == 1 and not out
    assert not list(tmp_path.iterdir())
