import numpy as np
import pytest
from PySide6.QtCore import QPoint

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.storage.report.blocks import Paragraph
from svr_lab.engine.storage.report.goal_section import goal_blocks
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.views.explore import ExploreView
from svr_lab.gui.views.predict import PredictView
from tests.gui.driving import choose, drag, type_into, wait_until

RNG = np.random.default_rng(0)
A, B = RNG.uniform(0, 10, (2, 60))
COLUMNS = {"a": A, "b": B, "twin": A + RNG.normal(0, 0.1, 60), "y": 2 * A - B + RNG.normal(0, 0.02, 60)}


def settle(view):
    wait_until(lambda: view.document.settled and jobs.idle())


@pytest.fixture
def opened(qtbot):
    def show(columns=COLUMNS, kind=ExploreView):
        dataset = Dataset(Table.of_numbers(columns), Roles("y", tuple(columns)[:-1]))
        view = kind(Document(Project(dataset, Settings(kernel="linear", C=100, epsilon=0.01))))
        qtbot.addWidget(view)
        view.resize(900, 600)
        view.show()
        settle(view)
        return view

    yield show
    jobs.shut_down()


def test_a_typed_value_takes_its_twin_along_unless_it_is_held(opened):
    view = opened()
    type_into(view.grid.cards[0].value, "9")
    settle(view)
    a, b, twin = view.profile.row
    assert (a, b, twin) == (9, np.median(B), pytest.approx(9, abs=0.4))
    assert view.profile.lower < 18 - b < view.profile.upper
    view.following.setChecked(False)
    type_into(view.grid.cards[0].value, "1")
    settle(view)
    assert view.profile.row[2] == twin
    assert view.caption.text().startswith("Outside the data")
    type_into(view.grid.cards[0].value, "much")
    assert "needs a finite number" in view.message.text()
    assert view.grid.cards[0].value.text() == "1"


def test_a_drag_is_one_undo_step_and_a_row_can_be_the_start(opened):
    view = opened()
    type_into(view.start, "7")
    settle(view)
    plot = view.grid.cards[1].plot
    drag(plot, plot.rect().center(), QPoint(plot.width() + 30, 10))
    settle(view)
    assert view.profile.row[1] == pytest.approx(B.max(), abs=0.01)
    view.document.undo()
    settle(view)
    assert view.profile.row.tolist() == [A[6], B[6], COLUMNS["twin"][6]]
    type_into(view.start, "700")
    assert view.message.text() == "The table has no row 700."


def test_a_goal_is_met_undone_saved_and_reported(opened, tmp_path):
    view = opened()
    view.optimise.click()
    choose(view.goal.direction, "minimise")
    type_into(view.grid.cards[1].high, "4")
    type_into(view.goal.condition, "a >= 3")
    settle(view)
    assert view.profile.row[:2] == pytest.approx([3, 4], abs=0.01)
    save_project(view.document.snapshot(), tmp_path / "p.svrlab")
    project = open_project(tmp_path / "p.svrlab")
    said = next(each.text for each in goal_blocks(project, project.result, Progress()) if isinstance(each, Paragraph))
    assert said.startswith("The lowest “y” among the data, with “b” at most 4 and a >= 3: ")
    type_into(view.goal.condition, "a > 30")
    settle(view)
    assert view.goal.message.text().startswith("No inputs")
    view.document.undo()
    settle(view)
    assert (view.goal.condition.text(), view.goal.table.cells.rows) == ("a >= 3", 4)


def test_of_many_inputs_the_weightiest_come_first_and_any_can_be_found(opened):
    x = np.random.default_rng(1).normal(size=(60, 150))
    view = opened({f"v{index}": values for index, values in enumerate(x)} | {"y": 5 * x[41] + x[3]})
    assert [card.index for card in view.grid.cards[:2]] == [41, 3]
    assert len(view.grid.cards) < 40
    view.search.setText("V59")
    settle(view)
    assert list(view.profile.traces) == [59]


def test_predict_explains_its_row(opened):
    view = opened(kind=PredictView)
    view.rows.typed.fill(0, 0, [["5", "9", "5"]])
    view.explain.setChecked(True)
    settle(view)
    assert view.effects.figure.y.categories[-1] == "b"
    assert view.answer.table.column("effect_b").values[0] == pytest.approx(B.mean() - 9, abs=0.05)
