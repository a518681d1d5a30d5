"""An explanation says only what the record holds, and the record holds what the plan has."""

import re
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.storage.report.methods import PAPER, methods_blocks
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.tuning.explanation import explain
from svr_lab.engine.validation.result import Result
from tests.benchmarks.dirty_data import KINDS
from tests.engine.tuning.made import noisy, validated

# Names of kernels, norms and columns hold digits too.
NAMES = re.compile(r"“[^”]*”|Matérn \d/2|[12]-norm|Student t[^σ]*|Polynomial, p\s=\s\d|ε\s=\s0(?!\.\d)")
NUMBER = re.compile(r"\d[\d,]*\.?\d*(?:e[+-]\d+)?")
ROWS = noisy(rows=120, columns=3)
FITS = {
    **{kind: (lambda kind=kind: (KINDS[kind](np.random.default_rng(0))[0], Settings())) for kind in KINDS},
    "given tube": lambda: (ROWS, Settings(epsilon=0.2)),
    "given ν": lambda: (ROWS, Settings(nu=0.4, monotone=())),
    "given limits": lambda: (ROWS, Settings(range=(-4.5, 7.25), monotone=(("x2", "up"),))),
    "error bars": lambda: (replace(ROWS, errors=np.full(120, 0.4)), Settings()),
    "tall": lambda: (noisy(rows=4000), Settings()),
}


def methods(result):
    return methods_blocks(result)[0].text


def is_a_rounding_of(text, value):
    digits = len(re.sub(r"e.*|\D", "", text).lstrip("0")) or 1
    return float(text.replace(",", "")) == float(f"{abs(value):.{digits}g}") or (text == "0.00" and value < 0.005)


@pytest.mark.parametrize("name", FITS)
def test_every_number_and_rival_in_an_explanation_is_in_the_record(name):
    fit = auto_fit(*FITS[name]())
    plan, record = fit.model.plan, fit.model.plan.record
    searched = explain(record, fit.samples.target.unit)
    assert plan.reasons[-len(searched) :] == searched
    standing = [decision for decision in record.decisions if decision.stands]
    known = [value for decision in standing for _, value in decision.figures]
    known += [len(decision.rivals) - shown for decision in standing for shown in (0, 4)]
    known += [float(subject) for decision in standing for subject in decision.subjects if subject.isdigit()]
    for text in NUMBER.findall(NAMES.sub("", " ".join(plan.reasons))):
        assert any(is_a_rounding_of(text.rstrip(".,"), value) for value in known), text

    assert record.about("noise")["sigma"] == plan.noise.sigma
    assert record.about("cost")["C"] == plan.C
    assert record.about("slack").chosen == f"{plan.slack}-norm"
    assert plan.nu or record.about("tube")["epsilon"] == plan.epsilon
    choice = record.about("kernel") or record.about("terms") or record.about("series")
    assert choice.chosen in [trial.name for trial in choice.trials]
    if choice.question == "kernel" and not record.about("terms"):
        assert ("line" in choice.chosen or "S-shaped" in choice.chosen) == (plan.kernel.terms[0].name == "linear")
    if warp := record.about("target warp"):
        assert (warp.chosen != "plain") == plan.target.is_warped


@pytest.mark.parametrize("settings", [Settings(kernel="rbf"), Settings(kernel="poly"), Settings(knots=5)], ids=str)
def test_no_comparison_is_claimed_where_one_kernel_was_tried(settings):
    fit = auto_fit(noisy(), settings)
    assert fit.model.plan.record.about("kernel") is None
    assert not re.search("kernel|line", " ".join(fit.model.plan.reasons))
    assert "chosen over" not in methods(Result(fit, settings))


def test_a_tall_table_chooses_its_kernel_as_a_shorter_one_does(monkeypatch):
    samples = noisy(lambda x: np.sign(x[:, 0]), 5000)
    usual = auto_fit(samples, Settings()).model.plan
    monkeypatch.setattr(thresholds, "MOST_ROWS_AT_FULL_RANK", 4999)
    assert auto_fit(samples, Settings()).model.plan.record.about("kernel") == usual.record.about("kernel")


def test_the_methods_credit_the_paper_only_where_its_rule_set_the_tube():
    def credited(samples, settings=Settings()):
        return PAPER in methods(Result(auto_fit(samples, settings), settings))

    assert credited(noisy(rows=300))
    assert not credited(noisy(rows=300), Settings(epsilon=0.1))
    assert not credited(noisy(rows=300), Settings(slack=2))
    assert not credited(KINDS["counts"](np.random.default_rng(0))[0])
    assert not credited(noisy(rows=3000, columns=3, sigma=1e-5))


def test_the_methods_give_each_input_s_scale_and_the_validation_s_figures():
    result = validated(ROWS)
    text, model = methods(result), result.fit.model
    scales = [float(re.search(rf"{each.name} ([\d.e-]+\d)", text)[1]) for each in model.inputs]
    assert scales == pytest.approx(model.scaled(ROWS.x).std(axis=0), rel=0.01)
    errors = map(float, re.search(r"RMSE of ([\d.]+) .*against ([\d.]+) for", text).groups())
    assert tuple(errors) == pytest.approx((result.validation.rmse, result.validation.linear_rmse), rel=0.01)
