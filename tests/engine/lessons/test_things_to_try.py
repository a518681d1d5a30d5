"""Every number under "Things to try" is read from the text and compared with what the engine gives."""

import re
from pathlib import Path

import numpy as np
import pytest

from svr_lab.engine.lessons import band, descent, duality, ridge, slack_norms
from svr_lab.engine.lessons.course import LESSONS
from svr_lab.engine.lessons.text import linked_state
from svr_lab.engine.wording import number

TEXTS = Path(__file__).parents[3] / "resources" / "lessons"
ITEM = re.compile(r"^\d+\. \*\*(?P<action>.+?)\*\*(?P<outcome>.+)\[Show me\]\((?P<link>try:(?P<name>\w+).*)\)$", re.M)
NUMBER = re.compile(r"−?\d+(?:[,.]\d+)*(?!-norm)")
TRIES = {
    (lesson.name, item["name"]): (lesson, item)
    for lesson in LESSONS
    for item in ITEM.finditer((TEXTS / f"{lesson.name}.md").read_text(encoding="utf-8"))
}

# From the readouts before and after, the numbers in the order in which the text gives them.
CLAIMS = {
    ("band", "through"): lambda was, now: [was["ξ of the ringed point"]],
    ("band", "wide"): lambda was, now: [now["points in the band"], now["slope w"], now["objective"]],
    ("band", "cheap"): lambda was, now: [was["slope w"], now["slope w"]],
    ("band", "signless"): lambda was, now: [now["slope w"], now["objective"]],
    ("band", "rails"): lambda was, now: [now["points in the band"]],
    ("slack_norms", "clean"): lambda was, now: [now["1-norm slope"], now["2-norm slope"], slack_norms.TRUE_SLOPE],
    ("slack_norms", "far"): lambda was, now: [
        *{was["1-norm slope"], now["1-norm slope"]},
        *{was["1-norm pull β"], now["1-norm pull β"]},
        was["2-norm slope"],
        now["2-norm slope"],
        now["2-norm pull β"],
    ],
    ("slack_norms", "signless"): lambda was, now: [*{was["2-norm slope"], now["2-norm slope"]}, now["1-norm slope"]],
    ("ridge", "overfit"): lambda was, now: [
        now["least squares at the points"],
        now["least squares from truth"],
        now["ridge from truth"],
    ],
    ("ridge", "cubic"): lambda was, now: [now["least squares from truth"]],
    ("ridge", "stiff"): lambda was, now: [now["C = 1/(2λ)"], now["SVR from truth"]],
    ("ridge", "band"): lambda was, now: [
        now["support vectors"],
        len(ridge.X),
        now["SVR from truth"],
        now["ridge from truth"],
    ],
    ("constraint", "dearer"): lambda was, now: [was["θ"], now["θ"]],
    ("constraint", "budget"): lambda was, now: [now["λ"], now["penalised w₁"], now["penalised w₂"]],
    ("constraint", "idle"): lambda was, now: [now["constrained w₁"] ** 2 + now["constrained w₂"] ** 2, now["λ"]],
    ("constraint", "lasso"): lambda was, now: [*{now["constrained w₂"], now["penalised w₂"]}],
    ("duality", "wide"): lambda was, now: [was["support vectors"], now["support vectors"]],
    ("duality", "closed"): lambda was, now: [*{now["support vectors"], len(duality.X)}],
    ("duality", "dear"): lambda was, now: [was["with |β| = C"], now["with |β| = C"]],
    ("duality", "narrow"): lambda was, now: [now["support vectors"]],
    ("duality", "linear"): lambda was, now: [now["with |β| = C"], *{now["primal"], now["dual"]}],
    ("duality", "early"): lambda was, now: [was["primal"]] if now["dual"] < was["primal"] < now["primal"] else [],
    ("descent", "turn"): lambda was, now: [now["slope along u at start"], now["gradient's length at start"]],
    ("descent", "long"): lambda was, now: [
        descent.LESSON.start["steps"],
        now["distance from minimum"],
        was["distance from minimum"],
    ],
    ("descent", "overshoot"): lambda was, now: [2 / now["greatest curvature"]],
    ("descent", "narrow"): lambda was, now: [
        now["greatest curvature"] / now["least curvature"],
        now["distance from minimum"],
    ],
    ("descent", "local"): lambda was, now: [now["distance from minimum"]],
    ("descent", "saddle"): lambda was, now: [now["least curvature"]],
    ("descent", "large"): lambda was, now: [
        descent.ROWS_PER_COLUMN * 100_000,
        now["closed form's cost in steps"],
        100_000**2 * np.dtype(float).itemsize / 1e9,
    ],
    ("replicates", "smooth"): lambda was, now: [
        was["folds by row"],
        now["folds by row"],
        was["true error"],
        now["true error"],
        was["folds by specimen"],
        now["folds by specimen"],
    ],
    ("replicates", "more"): lambda was, now: [
        was["folds by row"],
        now["folds by row"],
        was["true error"],
        now["true error"],
    ],
    ("replicates", "single"): lambda was, now: [*{now["folds by row"], now["folds by specimen"]}, now["true error"]],
    ("replicates", "independent"): lambda was, now: [now["folds by row"], now["folds by specimen"], now["true error"]],
}


def numbers_in(text):
    return [found.replace("−", "-") for found in NUMBER.findall(text)]


def scene_of(*key):
    lesson, item = TRIES[key]
    return lesson.scene(linked_state(lesson, item["link"]))


def test_every_link_in_the_texts_has_its_claims_checked():
    assert set(TRIES) == set(CLAIMS)
    assert sum(path.read_text(encoding="utf-8").count("(try:") for path in TEXTS.glob("*.md")) == len(CLAIMS)


@pytest.mark.parametrize("key", CLAIMS, ids="-".join)
def test_the_text_gives_the_engines_numbers(key):
    lesson, item = TRIES[key]
    found = CLAIMS[key](lesson.scene(lesson.start).readouts, scene_of(*key).readouts)
    assert numbers_in(item["outcome"]) == [number(value) for value in found]


@pytest.mark.parametrize("key", CLAIMS, ids="-".join)
def test_the_link_does_what_the_instruction_says(key):
    lesson, item = TRIES[key]
    start, state = lesson.start.values, linked_state(lesson, item["link"]).values
    changed = [name for name in state if state[name] != start.get(name)]
    assert changed
    assert all(name in start or re.fullmatch(r"[xy]\d+", name) for name in changed)
    involved = {number(values[name]) for values in (start, state) for name in changed if name in values}
    assert set(numbers_in(item["action"])) <= involved


@pytest.mark.parametrize(
    ("key", "words"),
    [
        (("band", "through"), "only its ξ* is positive"),
        (("ridge", "stiff"), "the same curve"),
        (("ridge", "band"), "differs from ridge"),
        (("constraint", "idle"), "idle"),
        (("constraint", "lasso"), "exactly 0"),
        (("descent", "long"), "global minimum"),
        (("descent", "overshoot"), "too long"),
        (("descent", "narrow"), "not yet"),
        (("descent", "local"), "only a local one"),
        (("descent", "saddle"), "a saddle"),
    ],
)
def test_the_remark_agrees_with_the_text(key, words):
    assert words in scene_of(*key).remark


def test_no_beta_is_zero_early_on():
    assert scene_of("duality", "early").readouts["support vectors"] == len(duality.X)


def test_the_wide_band_holds_all_of_the_points():
    assert scene_of("band", "wide").readouts["points in the band"] == len(band.X)
