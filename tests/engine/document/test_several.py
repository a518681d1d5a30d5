from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.batches.batch import key_of
from svr_lab.engine.batches.members import arranged
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import append_row, remove_rows
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.document.synchronous import SynchronousDocument
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.holdout import with_test_rows
from tests.engine.batches.tables import plates


@pytest.fixture
def document(tmp_path):
    dataset = Dataset(read_table(plates(tmp_path / "plates.csv", rows=6)), Roles("mass", ("plate", "dose", "od, raw")))
    made = SynchronousDocument(Project(dataset, Settings(kernel="linear", C=10.0)))
    made.settle()
    made.set_fits(*arranged(made.dataset, ("mass", "od, raw"), "plate"), "Make several fits")
    return made


def fits(document):
    return {key_of(result): result.fit for result in document.batch.results}


def test_an_edit_refits_only_the_open_fit_and_the_groups_that_it_touches(document):
    document.settle()
    before = fits(document)
    document.leave_out(np.array([8]))
    assert document.batch.results == ()
    document.settle()
    refitted = {key for key, fit in fits(document).items() if fit is not before[key]}
    assert refitted == {("mass", "A"), ("mass", "B"), ("od, raw", "B")}  # the first is the open one
    document.undo()
    assert fits(document) == before and not document.working
    document.undo()
    assert (document.batch, document.dataset.subset, len(document.result.fit.samples)) == (None, None, 19)


def test_opening_a_fit_needs_no_work_and_each_target_keeps_its_own_tube(document, tmp_path):
    document.change_settings(epsilon=0.3)
    document.settle()
    document.open_fit(("od, raw", "B"))
    assert document.result.fit is fits(document)["od, raw", "B"] and not document.working
    assert document.settings.epsilon is None
    document.change_settings(C=5.0)
    document.settle()
    assert {(key_of(r)[0], r.settings.epsilon, r.settings.C) for r in document.batch.results} == {
        ("mass", 0.3, 5.0),
        ("od, raw", None, 5.0),
    }
    save_project(document.snapshot(), tmp_path / "all.svrlab")
    again = SynchronousDocument(open_project(tmp_path / "all.svrlab"))
    again.open_fit(("mass", "A"))
    assert again.settings.epsilon == 0.3 and not again.working


def test_stopped_fits_are_taken_up_again(document):
    while not (document.result and document.result.validation):
        document.take_turn()
    document.stop()
    document.settle()
    assert not document.batch.complete and ("stopped",) in document.events
    document.resume()
    document.settle()
    assert (len(document.batch.results), len(document.batch.failures), document.batch.complete) == (6, 2, True)


def test_a_column_that_becomes_an_input_is_no_longer_a_target_or_the_groups(document):
    for inputs, left in ((("dose", "od, raw"), (("mass",), "plate")), (("plate", "dose"), None)):
        document.set_dataset(replace(document.dataset, roles=Roles("mass", inputs)), "Change the inputs")
        document.settle()
        assert (document.batch and (document.batch.targets, document.batch.by)) == left
    assert len(document.result.fit.samples) == 19


def test_a_new_row_does_not_take_a_deleted_test_rows_place(document):
    document.set_dataset(with_test_rows(document.dataset, np.array([2, 19])), "Set the test set")
    for edit in (lambda table: remove_rows(table, [19]), lambda table: append_row(table, {})):
        document.set_dataset(replace(document.dataset, table=edit(document.dataset.table)), "Edit")
    assert (document.dataset.table.row_numbers[-1], document.dataset.test_rows) == (19, {2})
