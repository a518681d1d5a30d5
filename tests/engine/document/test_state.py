import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.document.synchronous import SynchronousDocument
from svr_lab.engine.errors import Stopped
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import automatic

FIXED = Settings(kernel="rbf", gamma=3, C=1, epsilon=0.1)


def settled(rows, settings=FIXED):
    document = SynchronousDocument(Project(generate(Recipe(rows=rows)), settings))
    document.settle()
    return document


def said(document, kind):
    return [words[0] for event, *words in document.events if event == kind]


def turn_until(document, condition):
    while not condition():
        assert document.take_turn()


def test_the_document_loads_no_qt():
    code = "import sys, svr_lab.engine.document.synchronous; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3]).strip() == b"False"


def test_a_drag_is_refitted_at_once_and_is_one_undo_step():
    document = settled(60)
    first = document.result
    for epsilon in (0.2, 0.3, 0.4):
        document.change_settings(epsilon=epsilon)
    turn_until(document, lambda: document.is_current)
    assert (document.result.fit.model.plan.epsilon, document.result.validation) == (0.4, None)
    document.settle()
    assert document.result.validation
    document.undo()
    assert document.result is first
    assert document.history.undo_label is None


def test_a_new_target_puts_epsilon_back_on_auto_and_other_edits_do_not():
    document = settled(60)
    document.leave_out(np.array([1]))
    assert document.settings.epsilon == 0.1
    document.set_dataset(replace(document.dataset, roles=Roles("x", ("y",))), "Swap")
    assert document.settings == replace(FIXED, epsilon=None)


def test_bringing_back_takes_the_selected_rows_that_are_left_out_or_else_all():
    document = settled(60)
    document.leave_out(np.array([1, 2, 3]))
    document.select(np.array([2, 9]))
    document.bring_back_selected()
    assert document.dataset.left_out == {1, 3}
    document.bring_back_selected()
    assert not document.dataset.left_out


@pytest.fixture
def too_large_for_the_qp():
    document = settled(6000)
    document.pin()
    return document


def test_a_late_refusal_takes_back_its_own_edit_and_not_the_removal_of_a_pin(too_large_for_the_qp):
    document, before = too_large_for_the_qp, too_large_for_the_qp.result
    document.change_settings(solver="qp")
    document.set_pinned((), "Remove pinned fit")
    document.settle()
    assert (document.settings, document.pinned, document.result) == (FIXED, (), before)
    assert len(said(document, "refused")) == 1
    document.undo()
    assert (document.settings, len(document.pinned)) == (FIXED, 1)


@pytest.mark.parametrize("place", range(3))
def test_the_refused_edit_is_found_among_those_made_around_it(too_large_for_the_qp, place):
    document = too_large_for_the_qp
    edits = [lambda: document.change_settings(C=2), lambda: document.leave_out(np.array([7]))]
    edits.insert(place, lambda: document.change_settings(solver="qp"))
    for edit in edits:
        edit()
    document.settle()
    assert (document.settings, document.dataset.left_out) == (replace(FIXED, C=2), {7})
    assert len(document.result.fit.samples) == 5999
    assert ["QP" in sentence for sentence in said(document, "refused")] == [True]
    for _ in range(2):
        document.undo()
        assert document.settings.solver == "auto"
    assert document.history.undo_label == "Pin fit"


def test_a_pin_is_not_taken_back_for_work_that_was_opened_unfittable(too_large_for_the_qp):
    document = too_large_for_the_qp
    document.open(replace(document.project, settings=replace(FIXED, solver="qp"), result=None))
    document.set_pinned((), "Remove pinned fit")
    document.settle()
    assert document.pinned == ()
    assert said(document, "refused")


def showing_an_early_fit():
    document = SynchronousDocument(Project(generate(Recipe(rows=3000))))
    turn_until(document, lambda: document.result)
    assert len(document.result.fit.samples) < 3000
    return document


def test_pinning_an_early_fit_pins_the_finished_one():
    document = showing_an_early_fit()
    document.pin()
    assert document.pinned == ()
    document.settle()
    (pinned,) = document.pinned
    assert len(pinned.fit.samples) == 3000
    assert pinned.validation is document.result.validation is not None


def test_a_pin_that_waits_is_given_up_with_a_word_when_the_work_changes():
    document = showing_an_early_fit()
    document.pin()
    document.set_settings(FIXED, "Change settings")
    document.settle()
    assert document.pinned == ()
    assert "not pinned" in said(document, "remarked")[-1]


def test_an_early_fit_that_stop_left_on_show_is_not_pinned(monkeypatch):
    real = automatic.auto_fit

    def stopped_after_an_early_fit(samples, settings, progress, on_fit):
        on_fit(real(samples.take(np.arange(30)), settings))
        raise Stopped

    monkeypatch.setattr(automatic, "auto_fit", stopped_after_an_early_fit)
    document = settled(60)
    document.pin()
    assert document.settled
    assert document.pinned == ()
    assert "part of the rows" in said(document, "remarked")[-1]


@pytest.mark.parametrize("ending", ["settle", "stop", "undo"])
def test_a_caller_that_waits_is_called_however_the_fitting_ends(ending):
    document, calls = settled(60), []
    document.change_settings(C=2)
    document.when_settled(lambda: calls.append(document.working))
    assert calls == []
    getattr(document, ending)()
    assert calls == [False]
