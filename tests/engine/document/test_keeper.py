import os
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.document.keeper import ProjectFile
from svr_lab.engine.document.synchronous import SynchronousDocument
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.storage.revisions import revision_of
from svr_lab.engine.svr.settings import Settings

PROJECT = Project(generate(Recipe(rows=40)), Settings(kernel="rbf", gamma=3, C=1, epsilon=0.1))


class Editor(SynchronousDocument):
    """Keeps what its keeper reports."""

    def __init__(self, path):
        super().__init__(PROJECT)
        self.saved, self.refusals, self.conflicts, self.changes = [], [], [], []
        self.project_saved, self.save_refused = self.saved.append, self.refusals.append
        self.save_conflicts, self.file_changed = self.conflicts.append, self.changes.append
        self.keeper.listener = self
        self.keeper.open(open_project(path), ProjectFile(path, revision_of(path)))
        self.settle()

    def save_without(self, row, path=None):
        self.leave_out(np.array([row]))
        self.keeper.save(path)


@pytest.fixture
def path(tmp_path):
    save_project(PROJECT, tmp_path / "work.svrlab")
    return tmp_path / "work.svrlab"


def left_out(path):
    return open_project(path).dataset.left_out


def test_overlapping_saves_are_all_written(path):
    editor, paths = Editor(path), [path.with_stem(name) for name in "abc"]
    for row, each in enumerate(paths, 1):
        editor.save_without(row, each)
    editor.settle()
    assert [left_out(each) for each in paths] == [{1}, {1, 2}, {1, 2, 3}]
    assert (editor.keeper.file.path, editor.keeper.modified) == (paths[-1], False)


def test_a_save_behind_a_save_as_goes_to_the_new_file(path):
    editor = Editor(path)
    editor.save_without(1, path.with_stem("new"))
    editor.save_without(2)
    editor.settle()
    assert (left_out(path), left_out(path.with_stem("new")), editor.conflicts) == (set(), {1, 2}, [])


def test_saves_that_wait_are_written_though_other_work_is_opened(path):
    editor = Editor(path)
    editor.save_without(1)
    editor.save_without(2)
    editor.keeper.open(PROJECT)
    editor.settle()
    assert (left_out(path), editor.keeper.file, editor.refusals) == ({1, 2}, None, [])


def test_what_another_saved_is_replaced_only_as_it_was_when_asked_about(path):
    first, second, closed = Editor(path), Editor(path), []
    first.save_without(1)
    first.settle()
    second.keeper.save()
    second.keeper.save(then=lambda: closed.append(True))
    second.settle()
    (conflict,) = second.conflicts
    assert (conflict.own, left_out(path), closed) == (True, {1}, [])

    first.save_without(2)
    first.settle()
    second.keeper.replace(conflict)
    second.settle()
    assert (len(second.conflicts), left_out(path)) == (2, {1, 2})
    second.keeper.replace(second.conflicts[-1])
    second.settle()
    assert (left_out(path), closed) == (set(), [True])


def test_a_change_of_the_same_size_and_time_is_noticed_but_a_touch_is_not(path):
    editor, before = Editor(path), path.stat()
    os.utime(path, (1, 1))
    editor.keeper.look_for_changes()
    editor.settle()
    assert editor.changes == []
    save_project(replace(PROJECT, settings=replace(PROJECT.settings, C=2)), path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    editor.keeper.look_for_changes()
    editor.settle()
    assert editor.changes == [path]


def test_adding_the_finished_fit_gives_way_to_another_save(path):
    editor = Editor(path)
    editor.save_without(1)
    while not editor.saved:
        editor.take_turn()
    save_project(PROJECT, path)
    editor.settle()
    assert (left_out(path), editor.conflicts, editor.keeper.saving) == (set(), [], False)


def test_a_file_that_was_deleted_is_written_again(path):
    editor = Editor(path)
    path.unlink()
    editor.save_without(1)
    editor.settle()
    assert left_out(path) == {1}


@pytest.mark.parametrize("name", ["table.csv", "table.svrlab"])
def test_a_project_is_never_saved_over_a_table(path, name):
    editor = Editor(path)
    (table := path.with_name(name)).write_text("x,y\n1,2\n")
    editor.save_without(1, table)
    editor.settle()
    assert (table.read_text(), editor.keeper.modified) == ("x,y\n1,2\n", True)
    assert "not a project" in str(*editor.refusals)


def test_a_failed_save_names_the_project_and_leaves_nothing_behind(path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    editor = Editor(path)
    monkeypatch.setattr(os, "fsync", fail)
    editor.save_without(1)
    editor.settle()
    assert str(*editor.refusals) == f"“{path}” could not be written: no space left on device."
    assert (list(path.parent.iterdir()), left_out(path)) == ([path], set())
