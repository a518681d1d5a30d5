"""How long each action in the table view holds the window, at a thousand rows and at a million.

python -m tests.benchmarks.table_view
"""

import time

import numpy as np
from PySide6.QtWidgets import QApplication

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import guess_roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.document.fitter import Fitter
from svr_lab.engine.storage.project import Project
from svr_lab.gui.document import Document
from svr_lab.gui.views.table import TableView


def measure(app, rows):
    rng = np.random.default_rng(0)
    table = Table.of_numbers({name: rng.normal(size=rows) for name in "abcdy"})
    document = Document(Project(Dataset(table, guess_roles(table))))
    views = []

    def held(action):
        start = time.perf_counter()
        action()
        app.processEvents()
        return 1000 * (time.perf_counter() - start)

    def show():
        views.append(TableView(document))
        views[0].resize(700, 600)
        views[0].show()

    times = {"show": held(show)}
    view, grid = views[0], views[0].grid
    jumps = [held(lambda: grid.verticalScrollBar().setValue(int(rng.integers(rows)))) for _ in range(20)]
    times["scroll"] = float(np.median(jumps))
    times["edit a cell"] = held(lambda: grid.model().setData(grid.model().index(rows // 2, 2), "1.5"))
    times["follow a selection"] = held(lambda: document.select(table.row_numbers[:: rows // 100]))
    times["remove 100 rows"] = held(view.remove_button.click)
    times["undo"] = held(document.undo)
    times["select all"] = held(grid.selectAll)
    time.sleep(0.05)
    times["share that selection"] = held(lambda: None)
    times["select a column"] = held(lambda: grid.selectColumn(2))
    view.close()
    return times


def main():
    app = QApplication([])
    # No fit runs, so that the times are the view's and the document's alone.
    Fitter.ask = Fitter.search = lambda *_, **__: None
    measure(app, 1000)
    small, large = measure(app, 1000), measure(app, 1_000_000)
    for action, milliseconds in large.items():
        print(f"{action:22} {small[action]:6.1f} ms at 1,000 rows {milliseconds:7.1f} ms at 1,000,000")


if __name__ == "__main__":
    main()
