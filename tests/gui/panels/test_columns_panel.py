import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles, guess_roles
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.panels.columns import ColumnControls
from tests.gui.driving import wait_until


@pytest.fixture
def shown(qtbot):
    def show(text):
        table = read_text(text)
        document = Document(Project(Dataset(table, guess_roles(table)), Settings(kernel="linear", C=1, epsilon=0.1)))
        panel = ColumnControls(document)
        qtbot.addWidget(panel)
        panel.show()
        wait_until(jobs.idle)
        return document, panel

    yield show
    jobs.shut_down()


def test_it_says_what_was_passed_over(shown):
    _, panel = shown("id,x,y,Segment\n1,0.5,3,1\n2,1.5,2,1\n3,2.5,7,2\n")
    assert panel.passed_over.isVisible() and not panel.offer.isVisible()
    assert panel.passed_over.text() == "Passed over: id (row labels). Not the target: Segment (a setting or a state)."


def test_one_click_stacks_replicates(shown):
    document, panel = shown("conc,OD 1,OD 2\n1,0.11,0.1\n2,0.2,0.22\n3,0.31,0.3\n4,0.38,0.4\n")
    panel.offer.action_button.click()
    wait_until(jobs.idle)
    assert (document.dataset.roles, len(document.dataset.table)) == (Roles("OD", ("conc",)), 8)
    assert not panel.offer.isVisible()


def test_it_points_out_a_second_table(shown, qtbot):
    _, panel = shown("x,y\n1,2\n2,5\n3,4\n4,9\n\nu,v\n1,1\n2,3\n3,2\n")
    assert panel.offer.text() == "The file holds 2 tables."
    with qtbot.waitSignal(panel.reading_wanted):
        panel.offer.action_button.click()


def test_many_inputs_are_chosen_by_a_range(shown):
    rows = np.random.default_rng(0).normal(size=(8, 31)).round(3).astype(str)
    names = [*(f"nm{400 + 2 * place}" for place in range(30)), "fat"]
    document, panel = shown("\n".join(map(",".join, [names, *rows])))
    panel.inputs.none_button.click()
    assert len(document.dataset.roles.inputs) == 30 and "at least one" in panel.message.text()
    for search in ("nm410-nm414", "1-2", "58"):
        panel.inputs.search.setText(search)
        panel.inputs.all_button.click()
    assert document.dataset.roles.inputs == ("nm400", "nm402", "nm410", "nm412", "nm414", "nm458")
